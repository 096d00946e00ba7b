//! EXEC SQL as a call site: host variables, the SQLCA, and the branches of WHENEVER.

use zreplay_calls::sql::{self as table, sqlca};
use zreplay_calls::{ArgKey, Direction};
use zreplay_data::{ItemId, Kind};
use zreplay_ir::{Argument, Condition, Detail, Length, Operand, Passing, Place, Relation, Sql};

use super::Emitter;
use super::build::{self, all, any, compare_with};
use super::site::{as_binary, input, output};
use crate::cursor::Name;
use crate::diagnostic::{Parsed, Problem, Span};
use crate::literal::integer;
use crate::sql::{self, HostVariable, Outcome, Piece, Rows};
use crate::word::kw;

const MAX_VARIABLES: usize = 16_000;

/// A variable and its indicator.
type Bound = (Place, Option<Place>);

impl Emitter<'_, '_> {
    pub(super) fn exec_sql(&mut self) -> Parsed<()> {
        let (span, tokens) = (self.t.span(), self.t.rest());
        let declarations = &mut self.scope.programs[self.program.index()].sql;
        if sql::declare(tokens, self.t.words, declarations)? {
            return Ok(());
        }
        let statement = sql::statement(tokens, self.t.words, declarations)?;
        let is_rowset = statement.rows.is_some() || statement.is_rowset;
        let (mut text, mut inputs, mut outputs) = (String::new(), Vec::new(), Vec::new());
        for piece in &statement.pieces {
            match piece {
                Piece::Text(words) => text.push_str(words),
                Piece::Input(variable) => {
                    let bound = self.host_variables(variable, is_rowset);
                    let bound = self.report(bound).unwrap_or_default();
                    text.push_str(&vec!["?"; bound.len()].join(", "));
                    inputs.extend(bound);
                }
            }
        }
        for variable in &statement.outputs {
            let bound = self.host_variables(variable, is_rowset);
            outputs.extend(self.report(bound).unwrap_or_default());
        }
        if inputs.len() + outputs.len() > MAX_VARIABLES {
            return span
                .fail(format!("a statement may have at most {MAX_VARIABLES} host variables"));
        }

        let mut arguments = Vec::new();
        let sent = if *statement.command == table::CALL { Direction::InOut } else { Direction::In };
        for (direction, variables) in [(sent, inputs), (Direction::Out, outputs)] {
            for (position, (place, indicator)) in (1..).zip(variables) {
                let places = [
                    (ArgKey::Position(position), Some(place)),
                    (ArgKey::Indicator(position), indicator),
                ];
                arguments.extend(places.into_iter().filter_map(|(key, place)| {
                    Some(Argument { key, direction, passing: Passing::Reference(place?) })
                }));
            }
        }
        if let Some(rows) = &statement.rows {
            let count = match rows {
                Rows::Literal(count) => integer((*count).into()),
                Rows::Variable(name) => Operand::Place(self.first_element(self.host_item(name)?)),
            };
            arguments.push(input(table::ROWS, as_binary(count, 4)));
        }
        if let Some(name) = &statement.descriptor {
            let passing = Passing::Reference(self.largest(self.host_item(name)?));
            arguments.push(Argument {
                key: table::DESCRIPTOR,
                direction: Direction::InOut,
                passing,
            });
        }
        let area = self.communication_area(span)?;
        arguments.push(output(table::SQLCA, &area));

        let mut site = self.site(statement.command, arguments);
        site.resource =
            statement.cursor.clone().or(statement.tables.first().cloned()).unwrap_or_default();
        site.detail =
            Detail::Sql(Sql { text, tables: statement.tables, cursor: statement.cursor }.into());
        self.emit_call(site);
        self.whenever(&area)
    }

    fn communication_area(&self, span: Span) -> Parsed<Place> {
        match self.resolver().item(&Name::plain(kw::SQLCA, span)) {
            Ok(item) if self.module.layout[item].len as usize >= sqlca::LEN => {
                Ok(build::part(&self.largest(item), 0..sqlca::LEN, Kind::Group))
            }
            _ if self.problems.text_is_missing => Err(Problem::CONSEQUENCE),
            _ => span.fail("a program with SQL statements needs EXEC SQL INCLUDE SQLCA"),
        }
    }

    fn whenever(&mut self, area: &Place) -> Parsed<()> {
        let code = build::part(area, sqlca::SQLCODE, Kind::binary(4));
        let (decision, first) = (self.decision(0), self.here());
        for (outcome, branch) in [
            (Outcome::Error, "WHENEVER SQLERROR"),
            (Outcome::Warning, "WHENEVER SQLWARNING"),
            (Outcome::NotFound, "WHENEVER NOT FOUND"),
        ] {
            let Some(label) =
                self.scope.programs[self.program.index()].sql.whenever[outcome as usize]
            else {
                continue;
            };
            let condition = match outcome {
                Outcome::Error => compare_with(&code, Relation::Less, 0),
                Outcome::NotFound => compare_with(&code, Relation::Equal, 100),
                Outcome::Warning => {
                    let flag = build::part(
                        area,
                        sqlca::SQLWARN.start..sqlca::SQLWARN.start + 1,
                        Kind::TEXT,
                    );
                    let is_positive = vec![
                        compare_with(&code, Relation::Greater, 0),
                        compare_with(&code, Relation::NotEqual, 100),
                    ];
                    any(vec![
                        all(is_positive),
                        Condition::Texts(Relation::Equal, Operand::Place(flag), self.text("W")),
                    ])
                }
            };
            self.branch(condition, true, self.procedure_named(label, None)?.start);
            self.note(decision, branch, self.here() - 1, zreplay_ir::Outcome::Jumps);
        }
        if self.here() > first {
            self.note(decision, "no WHENEVER", self.here() - 1, zreplay_ir::Outcome::GoesOn);
        }
        Ok(())
    }

    fn host_item(&self, name: &Name) -> Parsed<ItemId> {
        let item = self.resolver().item(name)?;
        if self.scope[item].damaged { Err(Problem::CONSEQUENCE) } else { Ok(item) }
    }

    /// Whether it is a group that is one variable: a length, then the text.
    fn is_varying(&self, item: ItemId) -> bool {
        self.scope
            .children(item)
            .next()
            .is_some_and(|length| self.module.layout[length].level == 49)
    }

    /// A host variable, or each one of a host structure.
    fn host_variables(&self, variable: &HostVariable, is_rowset: bool) -> Parsed<Vec<Bound>> {
        let (layout, span) = (&self.module.layout, variable.name.span);
        let item = self.host_item(&variable.name)?;
        let is_structure =
            layout[item].kind == Kind::Group && !self.is_varying(item) && layout[item].level != 66;
        let mut members = Vec::new();
        self.collect_members(item, is_structure, &mut members);
        let indicators = match &variable.indicator {
            Some(name) => self.indicators(name, is_structure, is_rowset)?,
            None => Vec::new(),
        };
        let mut indicators = indicators.into_iter();
        members
            .into_iter()
            .map(|member| Ok((self.host_place(member, is_rowset, span)?, indicators.next())))
            .collect()
    }

    fn collect_members(&self, item: ItemId, is_structure: bool, members: &mut Vec<ItemId>) {
        if !is_structure {
            return members.push(item);
        }
        for child in
            self.scope.children(item).filter(|&child| self.module.layout[child].redefines.is_none())
        {
            self.collect_members(
                child,
                self.module.layout[child].kind == Kind::Group && !self.is_varying(child),
                members,
            );
        }
    }

    /// In a statement on many rows, an array is passed whole.
    fn host_place(&self, item: ItemId, is_rowset: bool, span: Span) -> Parsed<Place> {
        let (layout, place) = (&self.module.layout, self.first_element(item));
        match (layout.tables_of(item).as_slice(), layout[item].occurs) {
            ([], _) => Ok(place),
            ([_], Some(occurs)) if is_rowset => Ok(Place {
                len: Length::Fixed(layout[item].len.saturating_mul(occurs.max)),
                kind: Kind::Group,
                ..place
            }),
            _ => span.fail(format!(
                "{} is in a table, which only a statement on many rows can use",
                layout.name(item)
            )),
        }
    }

    /// One indicator, or for a structure, each element of an array of them.
    fn indicators(&self, name: &Name, is_structure: bool, is_rowset: bool) -> Parsed<Vec<Place>> {
        let layout = &self.module.layout;
        let mut items = Vec::new();
        let named = self.host_item(name)?;
        self.collect_members(named, layout[named].kind == Kind::Group, &mut items);
        let mut places = Vec::new();
        for item in items {
            if layout[item].len != 2
                || !layout[item].kind.numeric().is_some_and(|numeric| numeric.is_binary())
            {
                return name.span.fail("an indicator variable is a halfword: PIC S9(4) COMP");
            }
            match layout[item].occurs.filter(|_| is_structure && !is_rowset) {
                Some(occurs) => {
                    let first = self.first_element(item);
                    let count = (occurs.max as usize).min(MAX_VARIABLES);
                    places.extend(
                        (0..count)
                            .map(|n| build::part(&first, 2 * n..2 * n + 2, first.kind.clone())),
                    );
                }
                None => places.push(self.host_place(item, is_rowset, name.span)?),
            }
        }
        Ok(places)
    }
}
