//! STRING and UNSTRING. Each delimiter is held where it is, and the bytes around it stay free.

use zreplay_data::Kind;
use zreplay_ir::{Concatenation, Place, Split};
use zreplay_machine::Area;

use super::Evaluator;
use crate::symbolic::shadow::Cell;
use crate::symbolic::term::{FALSE, Term};
use crate::symbolic::trace::Role;

impl<'a> Evaluator<'a> {
    pub(super) fn stands_at(&mut self, text: &[Cell], at: usize, pattern: &[Cell]) -> Term {
        match text.get(at..at + pattern.len()) {
            Some(part) if !pattern.is_empty() => self.are_same(part, pattern),
            _ => FALSE,
        }
    }

    /// Where `pattern` first stands, or else the length of the text.
    pub(super) fn find(&mut self, text: &[Cell], pattern: &[Cell]) -> Term {
        let t = self.t;
        (0..text.len()).rev().fold(t.size(text.len()), |later, at| {
            t.choose(self.stands_at(text, at, pattern), t.size(at), later)
        })
    }

    /// The offset that a POINTER phrase gives, or `len` if that is not within `len` bytes.
    fn start(&mut self, pointer: Option<&'a Place>, len: usize) -> Option<usize> {
        let Some(pointer) = pointer else { return Some(0) };
        let position = self.load(pointer)?;
        let is_inside = self.guard(self.t.within(position, (1, len as i128)));
        Some(if is_inside { self.pin(position) as usize - 1 } else { len })
    }

    pub(super) fn add_to(&mut self, counter: &'a Place, count: Term) -> Option<()> {
        counter.kind.numeric().filter(|numeric| numeric.scale == 0)?;
        let (area, old) = (self.locate(counter)?, self.load(counter)?);
        let cells = self.stored(self.t.add(old, count), &counter.kind)?;
        self.write(area, cells);
        Some(())
    }

    pub(super) fn string(&mut self, string: &'a Concatenation) -> Option<()> {
        (!matches!(string.into.kind, Kind::National { .. })).then_some(())?;
        let into = self.locate(&string.into)?;
        let at = self.start(string.pointer.as_ref(), into.len as usize)?;
        let mut joined = Vec::new();
        for (source, delimiter) in &string.sources {
            let mut cells = self.raw(source)?;
            if let Some(delimiter) = delimiter {
                let delimiter = self.raw(delimiter)?;
                let end = self.find(&cells, &delimiter);
                cells.truncate(self.pin(end) as usize);
            }
            joined.extend(cells);
        }
        joined.truncate(into.len as usize - at);
        self.write(Area { address: into.address + at as u32, ..into }, joined);
        Some(())
    }

    pub(super) fn unstring(&mut self, split: &'a Split) -> Option<()> {
        let (t, source) = (self.t, self.raw(&split.source)?);
        let mut at = self.start(split.pointer.as_ref(), source.len())?;
        let mut delimiters = Vec::new();
        for delimiter in &split.delimiters {
            delimiters.push((self.raw(&delimiter.text)?, delimiter.all));
        }
        let mut filled = 0;
        for target in &split.targets {
            let rest = &source[at..];
            if rest.is_empty() {
                break;
            }
            let into = self.locate(&target.into)?;
            let wanted =
                target.into.kind.numeric().map_or(into.len as usize, |it| it.digits.into());
            let mut len = if delimiters.is_empty() { wanted.min(rest.len()) } else { rest.len() };
            let (mut found, mut repeats) = (&[][..], false);
            for (delimiter, all) in &delimiters {
                let position = self.find(rest, delimiter);
                if !self.state.enumerates {
                    // Turned round, this leaves room for every target, where Z3 might put the delimiter last.
                    let share = rest.len() / (split.targets.len() - filled).max(2);
                    self.guard(t.equal(position, t.size(share)));
                }
                if self.guard(t.less(position, t.size(len))) {
                    (len, found, repeats) = (self.pin(position) as usize, delimiter, *all);
                }
            }
            for (place, text) in
                [(Some(&target.into), &rest[..len]), (target.delimiter.as_ref(), found)]
            {
                let Some(place) = place else { continue };
                let area = self.locate(place)?;
                let cells = self.move_cells(&Kind::TEXT, text, &place.kind, area.len as usize)?;
                self.write(area, cells);
            }
            if let Some(count) = &target.count {
                self.locate(count)?;
            }
            at += len + found.len();
            while repeats {
                let again = self.stands_at(&source, at, found);
                repeats = self.note(Role::Pin, again);
                at += if repeats { found.len() } else { 0 };
            }
            filled += 1;
        }
        split.tally.as_ref().map_or(Some(()), |tally| self.add_to(tally, t.size(filled)))
    }
}
