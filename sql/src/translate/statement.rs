//! Whole statements.

use super::query::Select;
use super::{Conversion, Expression, Slot, Source, Translator, joined};
use crate::catalog::{Column, Initial, Table};
use crate::register::Register;
use crate::{Fault, Result, Type, Value, invalid, refuse};

pub struct Plan {
    pub action: Action,
    pub slots: Vec<Slot>,
}

pub enum Action {
    /// SELECT INTO, or SET of host variables.
    Row {
        sql: String,
        columns: Vec<Type>,
    },
    Open(Open),
    Insert(Insert),
    Change(Change),
    /// With the query for its new value.
    Set(Register, String),
}

pub struct Open {
    pub sql: String,
    pub columns: Vec<Type>,
    pub is_held: bool,
    pub has_rowsets: bool,
    /// If its rows can be changed, each has its row's identifier as a last column.
    pub table: Option<usize>,
    /// For FOR UPDATE and WITH HOLD: what reads one row again, by an identifier after the slots.
    pub again: Option<String>,
}

/// The rows are read whole before any is inserted.
pub struct Insert {
    /// Each query, and whether its rows need identity values.
    pub rows: Vec<(String, bool)>,
    pub sql: String,
    pub table: usize,
    pub has_values: bool,
    /// Otherwise a row of host arrays that fails leaves the others in.
    pub is_atomic: bool,
}

pub struct Change {
    pub sql: String,
    pub table: usize,
    /// For WHERE CURRENT OF, the row's identifier follows the slots.
    pub is_positioned: bool,
    /// What a broken foreign key means here, if that can be told.
    pub orphan_code: Option<i32>,
    /// Db2 checks unique keys after the last row, and the back ends after each.
    pub shifts_keys: bool,
    /// Db2 empties a table that is no parent without counting its rows.
    pub is_mass_delete: bool,
}

impl Translator<'_> {
    pub fn statement(mut self, is_dynamic: bool) -> Result<Plan> {
        self.is_dynamic = is_dynamic;
        let action = if self.t.eat("INSERT INTO") {
            Action::Insert(self.insert()?)
        } else if self.t.at_any(&["UPDATE", "DELETE FROM"]) {
            Action::Change(self.change()?)
        } else if self.t.eat("SET") {
            self.set_register()?
        } else if self.t.eat("DECLARE") {
            Action::Open(self.cursor()?)
        } else if self.t.eat("VALUES") {
            let start = self.t.position;
            let mut values = if self.t.eat("(") && !self.t.at("SELECT") {
                self.list(Self::value)?
            } else {
                Vec::new()
            };
            if values.len() < 2 || !self.t.eat(")") {
                self.t.position = start;
                self.slots.clear();
                values = self.list(Self::value)?;
            }
            let columns = values.iter().map(|it| it.of).collect();
            Action::Row {
                sql: format!("SELECT {}", joined(values.into_iter().map(|it| it.sql))),
                columns,
            }
        } else {
            let mut select = self.fullselect()?;
            if select.limit.is_empty() {
                select.limit = " LIMIT 2".into();
            }
            self.t.eat_any(&["FOR FETCH ONLY", "FOR READ ONLY"]);
            Action::Row {
                sql: select.sql(),
                columns: select.items.iter().map(|it| it.1.of).collect(),
            }
        };
        self.advice()?;
        self.t.end()?;
        Ok(Plan { action, slots: self.slots })
    }

    fn set_register(&mut self) -> Result<Action> {
        let start = self.t.position;
        let named =
            if self.t.eat("SCHEMA") { Some(Register::Schema) } else { Register::read(&mut self.t) };
        let Some(register) = named.filter(|it| ![Register::User, Register::Server].contains(it))
        else {
            self.t.position = start - 1;
            return self.t.unsupported();
        };
        self.t.eat("=");
        let is_name = self.t.at_name()
            && !self.t.at("DEFAULT")
            && Register::read(&mut self.t.rest()).is_none();
        let value = if register == Register::Schema && is_name {
            let name = self.t.name()?;
            self.constant(Value::Text(self.encoded(&name)?), Type::Varchar(name.len()))
        } else {
            self.value()?
        };
        let Some(len) = value.of.text_len() else {
            return refuse(format!("{} in a register", value.of));
        };
        let value = self.converted(value, Conversion::Trim(false, true), Type::Varchar(len))?;
        Ok(Action::Set(register, format!("SELECT {}", self.assigned(value, register.of())?)))
    }

    /// Clauses that change no result while one task at a time holds the data.
    fn advice(&mut self) -> Result<()> {
        const LOCKING: [&str; 8] = [
            "WITH UR",
            "WITH CS",
            "WITH RS",
            "WITH RR",
            "SKIP LOCKED DATA",
            "USE AND KEEP UPDATE LOCKS",
            "USE AND KEEP EXCLUSIVE LOCKS",
            "USE AND KEEP SHARE LOCKS",
        ];
        loop {
            if self.t.eat_any(&["OPTIMIZE FOR", "QUERYNO"]).is_some() {
                self.t.integer::<u32>()?;
                self.t.eat_any(&["ROW", "ROWS"]);
            } else if self.t.eat_any(&LOCKING).is_none() {
                return Ok(());
            }
        }
    }

    fn cursor(&mut self) -> Result<Open> {
        // Its name may have hyphens.
        self.t.skip_to(&[
            "CURSOR FOR",
            "CURSOR WITH",
            "CURSOR WITHOUT",
            "NO SCROLL",
            "SCROLL",
            "INSENSITIVE",
            "SENSITIVE",
            "ASENSITIVE",
        ]);
        let mut is_read_only =
            self.t.eat_any(&["INSENSITIVE SCROLL", "NO SCROLL"]) == Some("INSENSITIVE SCROLL");
        self.t.expect("CURSOR")?;
        const OPTIONS: [&str; 5] = [
            "WITH HOLD",
            "WITHOUT HOLD",
            "WITHOUT RETURN",
            "WITH ROWSET POSITIONING",
            "WITHOUT ROWSET POSITIONING",
        ];
        let options: Vec<_> = std::iter::from_fn(|| self.t.eat_any(&OPTIONS)).collect();
        let [is_held, has_rowsets] =
            ["WITH HOLD", "WITH ROWSET POSITIONING"].map(|it| options.contains(&it));
        self.t.expect("FOR")?;
        let mut select = self.fullselect()?;
        self.advice()?;
        is_read_only |= self.t.eat_any(&["FOR FETCH ONLY", "FOR READ ONLY"]).is_some()
            || !select.order.is_empty();
        let is_for_update = self.t.eat("FOR UPDATE");
        if is_for_update && self.t.eat("OF") {
            self.list(|it| it.t.name())?;
        }
        let columns = select.items.iter().map(|it| it.1.of).collect();
        let Some((table, prefix)) = select.base.clone().filter(|_| !is_read_only) else {
            if is_for_update {
                return invalid(-511, "FOR UPDATE is given for a result that cannot be changed");
            }
            return Ok(Open {
                sql: select.sql(),
                columns,
                is_held,
                has_rowsets,
                table: None,
                again: None,
            });
        };
        let row_id = self.dialect.call("num", &[&format!("{prefix}row_id")]);
        select.items.push((String::new(), Expression::new(row_id, Type::Integer(8))));
        let sql = select.sql();
        select.filter += &format!(" AND {}", self.is_current(&prefix));
        Ok(Open {
            sql,
            columns,
            is_held,
            has_rowsets,
            table: Some(table),
            again: (is_for_update || is_held).then(|| select.sql()),
        })
    }

    fn is_current(&self, prefix: &str) -> String {
        let row_id = self.dialect.parameter(self.slots.len(), Type::Integer(8));
        format!("{prefix}row_id = {}", self.dialect.call("int", &[&row_id]))
    }

    fn initial(&mut self, column: &Column) -> Result<Expression> {
        Ok(match &column.initial {
            Initial::Null => self.constant(Value::Null, Type::Null),
            Initial::OfType if column.of.is_datetime() => {
                self.slot(Source::Now(column.of), column.of)
            }
            Initial::OfType => self.constant(
                column.of.empty(),
                column.of.text_len().map_or(column.of, |_| Type::Varchar(0)),
            ),
            Initial::Written(tokens) => self.stored(tokens)?,
        })
    }

    fn value_or_default(&mut self) -> Result<Option<Expression>> {
        if self.t.eat("DEFAULT") { Ok(None) } else { self.value().map(Some) }
    }

    fn insert(&mut self) -> Result<Insert> {
        let target = self.target()?;
        let (index, table) = (target.table, &self.catalog.tables[target.table]);
        let positions: Vec<_> = if self.t.at("(") && !self.t.at("( SELECT") {
            self.t.names()?.iter().map(|it| target.position(it)).collect::<Result<_>>()?
        } else {
            target.columns.iter().map(|it| it.1).collect()
        };
        let has_values = self.t.eat("VALUES");
        let rows = if has_values {
            self.list(|it| {
                it.t.expect("(")?;
                let values = it.list(Self::value_or_default)?;
                it.t.expect(")")?;
                it.new_rows(table, &positions, values, "")
            })?
        } else {
            let Select { items, from, .. } = Select::over(self.query()?);
            let values = items.into_iter().map(|item| Some(item.1)).collect();
            vec![self.new_rows(table, &positions, values, &format!(" FROM {from}"))?]
        };
        let is_atomic = self.t.eat("ATOMIC") || !self.t.eat("NOT ATOMIC CONTINUE ON SQLEXCEPTION");
        let columns = table.columns.iter().enumerate();
        let names = joined(columns.clone().map(|(n, _)| format!("c{n}")));
        let bound = joined(columns.map(|(n, it)| self.dialect.parameter(n, it.of)));
        let sql = format!("INSERT INTO t{index} ({names}) VALUES ({bound})");
        Ok(Insert { rows, sql, table: index, has_values, is_atomic })
    }

    fn new_rows(
        &mut self,
        table: &Table,
        positions: &[usize],
        values: Vec<Option<Expression>>,
        from: &str,
    ) -> Result<(String, bool)> {
        if values.len() != positions.len() {
            return invalid(
                -117,
                format!("{} values are given for {} columns", values.len(), positions.len()),
            );
        }
        let mut given = vec![None; table.columns.len()];
        for (&position, value) in positions.iter().zip(values) {
            if std::mem::replace(&mut given[position], value).is_some() {
                return invalid(
                    -121,
                    format!("the column {} is named twice", table.columns[position].name),
                );
            }
        }
        let generates_identity =
            table.identity.as_ref().is_some_and(|it| given[it.column].is_none());
        if !generates_identity {
            may_give_identity(table)?;
        }
        let mut row = Vec::new();
        for (column, value) in table.columns.iter().zip(given) {
            let value = value.map_or_else(|| self.initial(column), Ok)?;
            row.push(self.assigned(value, column.of)?);
        }
        Ok((format!("SELECT {}{from}", joined(row)), generates_identity))
    }

    fn change(&mut self) -> Result<Change> {
        let is_update = self.t.eat_any(&["UPDATE", "DELETE FROM"]) == Some("UPDATE");
        let seen = self.target()?;
        let (index, alias) = (seen.table, self.range_over(&seen)?);
        let target = format!("t{index} AS {alias}");
        let (mut sql, mut orphan_code, mut shifts_keys) =
            (format!("DELETE FROM {target}"), Some(-532), false);
        if is_update {
            let table = &self.catalog.tables[index];
            self.t.expect("SET")?;
            let before = self.aliases;
            let mut names = Vec::new();
            let assignments = self.list(|it| {
                let position = seen.position(&it.column_name()?.1)?;
                let column = &table.columns[position];
                names.push(column.name.clone());
                it.t.expect("=")?;
                it.scope().bare.clear();
                let value = it.value_or_default()?;
                if table.identity.as_ref().is_some_and(|identity| identity.column == position) {
                    may_give_identity(table)?;
                    value.as_ref().map_or_else(
                        || refuse("setting an identity column to DEFAULT"),
                        |_| Ok(()),
                    )?;
                }
                let value = value.map_or_else(|| it.initial(column), Ok)?;
                shifts_keys |= !it.scope().bare.is_empty()
                    && table.unique_keys.iter().any(|key| key.contains(&column.name));
                Ok(format!("c{position} = {}", it.assigned(value, column.of)?))
            })?;
            let assignments = assignments.join(", ");
            // SQLite would let such a subquery see the rows that have already been changed.
            if self.aliases > before && assignments.contains(&format!("t{index} AS ")) {
                return refuse("a subquery in SET that reads the table being updated");
            }
            sql = format!("UPDATE {target} SET {assignments}");
            orphan_code = self.orphan_code(index, &names);
        }
        let is_positioned = self.t.eat("WHERE CURRENT OF");
        let mut conditions = Vec::new();
        if is_positioned {
            self.t.skip_to(&["FOR ROW"]);
            conditions.push(self.is_current(""));
        } else {
            conditions.extend(seen.filter);
            if self.t.eat("WHERE") {
                // Every row is chosen before any is changed.
                let condition = self.condition()?;
                conditions.push(format!(
                    "row_id IN (SELECT {alias}.row_id FROM {target} WHERE {condition})"
                ));
            }
        }
        if !conditions.is_empty() {
            sql += &format!(" WHERE {}", conditions.join(" AND "));
        }
        let mut keys = self.catalog.tables.iter().flat_map(|it| &it.foreign_keys);
        let is_parent = keys.any(|key| self.catalog.find(&key.parent) == Ok(index));
        Ok(Change {
            sql,
            table: index,
            is_positioned,
            orphan_code,
            shifts_keys: shifts_keys && !is_positioned,
            is_mass_delete: !is_update && conditions.is_empty() && !is_parent,
        })
    }

    /// For an UPDATE of those columns: whether it is as a child or as a parent that it can break a foreign key.
    fn orphan_code(&self, index: usize, names: &[String]) -> Option<i32> {
        let (table, is_set) =
            (&self.catalog.tables[index], |key: &[String]| key.iter().any(|it| names.contains(it)));
        let is_child = table.foreign_keys.iter().any(|key| is_set(&key.columns));
        let is_parent =
            self.catalog.tables.iter().flat_map(|other| &other.foreign_keys).any(|key| {
                let columns = if key.parent_columns.is_empty() {
                    &table.primary_key
                } else {
                    &key.parent_columns
                };
                self.catalog.find(&key.parent) == Ok(index) && is_set(columns)
            });
        (!(is_child && is_parent)).then_some(if is_child { -530 } else { -531 })
    }
}

fn may_give_identity(table: &Table) -> std::result::Result<(), Fault> {
    match &table.identity {
        Some(identity) if identity.is_always => {
            invalid(-798, format!("{} is GENERATED ALWAYS", table.columns[identity.column].name))
        }
        _ => Ok(()),
    }
}
