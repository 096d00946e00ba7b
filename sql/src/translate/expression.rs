//! Predicates and expressions.

use super::convert::common_type;
use super::{Expression, Origin, Source, Translator, bounded};
use crate::backend::stored;
use crate::catalog::data_type;
use crate::register::Register;
use crate::tokens::Token;
use crate::value::MOST_DIGITS;
use crate::{Result, Type, Value, invalid, refuse};

const UNITS: [&str; 7] = ["YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "MICROSECOND"];
/// Hours, minutes and seconds.
const TIME_DURATION: Type = Type::Decimal(6, 0);

fn truth(sql: String) -> Expression {
    Expression::new(format!("({sql})"), Type::Truth)
}

impl Expression {
    pub(super) fn predicate(self) -> Result<String> {
        if self.of == Type::Truth {
            Ok(self.sql)
        } else {
            invalid(-104, "a value stands for a predicate")
        }
    }
}

impl Translator<'_> {
    pub(super) fn expression(&mut self) -> Result<Expression> {
        self.nested(|it| it.chain("OR", |it| it.chain("AND", Self::negation)))
    }

    pub(super) fn condition(&mut self) -> Result<String> {
        self.expression()?.predicate()
    }

    pub(super) fn value(&mut self) -> Result<Expression> {
        let value = self.expression()?;
        common_type(value.of, Type::Null).map(|_| value)
    }

    fn chain(
        &mut self,
        word: &str,
        read: fn(&mut Self) -> Result<Expression>,
    ) -> Result<Expression> {
        let first = read(self)?;
        if !self.t.at(word) {
            return Ok(first);
        }
        let mut sql = first.predicate()?;
        while self.t.eat(word) {
            sql += &format!(" {word} {}", read(self)?.predicate()?);
        }
        Ok(truth(sql))
    }

    fn negation(&mut self) -> Result<Expression> {
        if self.t.eat("NOT") {
            return Ok(truth(format!("NOT {}", self.nested(Self::negation)?.predicate()?)));
        } else if self.t.eat("EXISTS (") {
            let query = self.query()?;
            return self.t.expect(")").map(|()| truth(format!("EXISTS ({})", query.sql)));
        }
        let left = self.sum()?;
        if let Some(test) = self.t.eat_any(&["IS NULL", "IS NOT NULL"]) {
            return Ok(truth(format!("{} {test}", left.sql)));
        }
        const COMPARISONS: [&str; 11] = [
            "=",
            "<>",
            "<",
            ">",
            "<=",
            ">=",
            "!=",
            "¬=",
            "^=",
            "IS DISTINCT FROM",
            "IS NOT DISTINCT FROM",
        ];
        if let Some(operator) = self.t.eat_any(&COMPARISONS) {
            let operator = if operator.starts_with(['!', '¬', '^']) { "<>" } else { operator };
            let right = self.sum()?;
            return Ok(truth(self.comparable(vec![left, right])?.join(&format!(" {operator} "))));
        }
        let Some(test) =
            self.t.eat_any(&["BETWEEN", "NOT BETWEEN", "IN", "NOT IN", "LIKE", "NOT LIKE"])
        else {
            return Ok(left);
        };
        let sql = if test.ends_with("LIKE") {
            format!("{}{}", test.trim_end_matches("LIKE"), self.like(&left)?)
        } else if test.ends_with("BETWEEN") {
            let least = self.sum()?;
            self.t.expect("AND")?;
            let greatest = self.sum()?;
            let all = self.comparable(vec![left, least, greatest])?;
            format!("{} {test} {} AND {}", all[0], all[1], all[2])
        } else {
            self.t.expect("(")?;
            let (items, from) = match self.t.at("SELECT") {
                true => self.subquery().map(|(column, from)| (vec![column], Some(from)))?,
                false => (self.list(Self::value)?, None),
            };
            self.t.expect(")")?;
            let all = self.comparable([vec![left], items].concat())?;
            let list = all[1..].join(", ");
            let list = from.map_or(list.clone(), |from| format!("SELECT {list} FROM {from}"));
            format!("{} {test} ({list})", all[0])
        };
        Ok(truth(sql))
    }

    /// Its one column, and what to select that from.
    fn subquery(&mut self) -> Result<(Expression, String)> {
        let query = self.query()?;
        let [(_, of)] = query.columns[..] else {
            return invalid(-412, "a subquery has several columns");
        };
        Ok((Expression::new("s.c0".into(), of), format!("({}) s", query.sql)))
    }

    fn like(&mut self, text: &Expression) -> Result<String> {
        let pattern = self.sum()?;
        if text.of.text_len().and(pattern.of.text_len()).is_none() {
            return refuse(format!("{} LIKE {}", text.of, pattern.of));
        }
        let (any, one) = (stored(&self.encoded("%")?), stored(&self.encoded("_")?));
        let pattern = format!("replace(replace({}, '{any}', '%'), '{one}', '_')", pattern.sql);
        Ok(self.dialect.call("like", &[&text.sql, &pattern]))
    }

    fn sum(&mut self) -> Result<Expression> {
        let mut left = self.product()?;
        while let Some(operator) = self.t.eat_any(&["+", "-"]) {
            let right = self.product()?;
            let sign = if operator == "-" { -1 } else { 1 };
            let unit = self.t.word(0).strip_suffix('S').unwrap_or(self.t.word(0));
            left = match UNITS.into_iter().find(|it| *it == unit) {
                Some(unit) => {
                    self.t.take();
                    self.moved(left, sign, &right, unit)?
                }
                None if (left.of, right.of) == (Type::Timestamp, TIME_DURATION) => {
                    let seconds = Expression::new(self.seconds(&right.sql), TIME_DURATION);
                    self.moved(left, sign, &seconds, "SECOND")?
                }
                None => self.arithmetic(left, operator, right)?,
            };
            bounded(&left.sql)?;
        }
        Ok(left)
    }

    fn product(&mut self) -> Result<Expression> {
        let mut left = self.signed()?;
        while let Some(operator) = self.t.eat_any(&["*", "/", "||", "CONCAT"]) {
            let right = self.signed()?;
            left = match operator {
                "*" | "/" => self.arithmetic(left, operator, right)?,
                _ => concatenated(&left, &right)?,
            };
            bounded(&left.sql)?;
        }
        Ok(left)
    }

    fn signed(&mut self) -> Result<Expression> {
        let sign = self.t.eat_any(&["+", "-"]);
        let operand = self.primary()?;
        bounded(&operand.sql)?;
        match (sign, &operand.origin, operand.of) {
            (Some(sign), _, of) if of.digits().is_none() => refuse(format!("{sign} before {of}")),
            (Some("-"), Origin::Constant(Value::Number(number)), of) => {
                Ok(self.constant(Value::Number(-number), of))
            }
            (Some("-"), _, of) => {
                let of = if of == Type::Integer(2) { Type::Integer(4) } else { of };
                Ok(self.checked(&self.muldiv(&operand.sql, -1, 1), of))
            }
            _ => Ok(operand),
        }
    }

    fn primary(&mut self) -> Result<Expression> {
        if let Some((source, of)) = self.register()? {
            return Ok(self.slot(source, of));
        } else if self.t.eat("NULL") {
            return Ok(self.constant(Value::Null, Type::Null));
        } else if self.t.eat("CASE") {
            return self.case();
        } else if self.t.at_any(&["(", "CAST ("]) {
            let inner = self.parenthesized()?;
            return self.t.expect(")").map(|()| inner);
        } else if self.t.at_name() {
            return if self.t.word(1) == "(" { self.function() } else { self.column() };
        }
        let bytes = match self.t.peek().cloned() {
            Some(Token::Marker(index)) if index < self.hosts.len() => {
                self.t.take();
                return Ok(self.slot(Source::Host(index), self.hosts[index]));
            }
            Some(Token::Number(text)) => {
                self.t.take();
                return self.number(&text);
            }
            Some(Token::Text(text)) => self.encoded(&text)?,
            Some(Token::Hex(digits)) => hex::decode(&digits)
                .or_else(|_| invalid(-110, format!("X'{digits}' is not hexadecimal")))?,
            _ => return self.t.unsupported(),
        };
        self.t.take();
        let of = Type::Varchar(bytes.len());
        Ok(self.constant(Value::Text(bytes), of))
    }

    /// Up to the closing parenthesis.
    fn parenthesized(&mut self) -> Result<Expression> {
        if self.t.eat("CAST (") {
            let from = self.value()?;
            self.t.expect("AS")?;
            let to = data_type(&mut self.t)?;
            return self.explicit_cast(from, to);
        }
        self.t.expect("(")?;
        if !self.t.at("SELECT") {
            return self.expression();
        }
        let (column, from) = self.subquery()?;
        let is_single = self.within(&self.dialect.call("num", &["count(*)"]), (0, 1), -811);
        let sql = format!(
            "(SELECT CASE WHEN {is_single} IS NOT NULL THEN min({}) END FROM {from})",
            column.sql
        );
        Ok(Expression::new(sql, column.of))
    }

    fn register(&mut self) -> Result<Option<(Source, Type)>> {
        if self.t.eat_any(&["CURRENT TIME ZONE", "CURRENT TIMEZONE", "CURRENT_TIMEZONE"]).is_some()
        {
            return Ok(Some((Source::TimeZone, TIME_DURATION)));
        } else if let Some(register) = Register::read(&mut self.t) {
            return Ok(Some((Source::Register(register), register.of())));
        }
        for of in [Type::Date, Type::Time, Type::Timestamp] {
            if self.t.eat(&format!("CURRENT {of}")) || self.t.eat(&format!("CURRENT_{of}")) {
                return Ok(Some((Source::Now(of), of)));
            }
        }
        if self.t.at_any(&["CURRENT", "NEXT VALUE", "PREVIOUS VALUE"]) {
            return self.t.unsupported();
        }
        Ok(None)
    }

    fn number(&self, text: &str) -> Result<Expression> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let digits = format!("{whole}{fraction}");
        let Some(number) =
            digits.parse::<i128>().ok().filter(|_| digits.len() <= MOST_DIGITS.into())
        else {
            return refuse(format!("the constant {text}"));
        };
        let of = match text.contains('.') {
            false if i32::try_from(number).is_ok() => Type::Integer(4),
            false if i64::try_from(number).is_ok() => Type::Integer(8),
            _ => Type::Decimal(digits.len() as u8, fraction.len() as u8),
        };
        Ok(self.constant(Value::Number(number), of))
    }

    fn case(&mut self) -> Result<Expression> {
        let subject = if self.t.at("WHEN") { None } else { Some(self.value()?) };
        let (mut tests, mut results) = (Vec::new(), Vec::new());
        while tests.is_empty() || self.t.at("WHEN") {
            self.t.expect("WHEN")?;
            let test = self.expression()?;
            tests.push(match &subject {
                Some(subject) => self.comparable(vec![subject.clone(), test])?.join(" = "),
                None => test.predicate()?,
            });
            self.t.expect("THEN")?;
            results.push(self.value()?);
        }
        results.push(if self.t.eat("ELSE") {
            self.value()?
        } else {
            self.constant(Value::Null, Type::Null)
        });
        self.t.expect("END")?;
        let (results, of) = self.unified(results)?;
        let branches =
            tests.iter().zip(&results).map(|(test, result)| format!("WHEN {test} THEN {result}"));
        let branches = branches.collect::<Vec<_>>().join(" ");
        Ok(Expression::new(format!("CASE {branches} ELSE {} END", results[tests.len()]), of))
    }

    /// The last two parts of a qualified name. The first is empty if there is only one.
    pub(super) fn column_name(&mut self) -> Result<(String, String)> {
        let (mut range, mut name) = (String::new(), self.t.name()?);
        while self.t.eat(".") {
            range = std::mem::replace(&mut name, self.t.name()?);
        }
        Ok((range, name))
    }

    pub(super) fn column(&mut self) -> Result<Expression> {
        let (range, name) = self.column_name()?;
        for level in (0..self.scopes.len()).rev() {
            let ranges =
                self.scopes[level].ranges.iter().filter(|it| range.is_empty() || it.name == range);
            let found: Vec<_> = ranges
                .flat_map(|range| {
                    let named =
                        range.columns.iter().enumerate().filter(|(_, column)| column.0 == name);
                    named.map(|(index, column)| (format!("{}c{index}", range.prefix), column.1))
                })
                .collect();
            match &found[..] {
                [] => {}
                [(sql, of)] => return Ok(self.reference(level, sql.clone(), name, *of)),
                _ => return invalid(-203, format!("the column {name} is ambiguous")),
            }
        }
        invalid(-206, format!("no table here has a column {name}"))
    }

    pub(super) fn reference(
        &mut self,
        level: usize,
        sql: String,
        name: String,
        of: Type,
    ) -> Expression {
        let scope = &mut self.scopes[level];
        if !scope.in_aggregate {
            scope.bare.push((sql.clone(), name));
            // Values that differ only in their trailing blanks are one group, and any of them stands for it.
            if matches!(of, Type::Varchar(_)) && scope.groups.contains(&sql) {
                return Expression::new(format!("min({sql})"), of);
            }
        }
        Expression::new(sql, of)
    }
}

pub fn concatenated(a: &Expression, b: &Expression) -> Result<Expression> {
    let of = match (a.of, b.of, a.of.text_len().zip(b.of.text_len())) {
        (Type::Char(a), Type::Char(b), _) if a + b < 256 => Type::Char(a + b),
        (.., Some((a, b))) => Type::Varchar(a + b),
        _ => return refuse(format!("{} CONCAT {}", a.of, b.of)),
    };
    Ok(Expression::new(format!("({} || {})", a.sql, b.sql), of))
}
