//! INSPECT: at each character the first phrase that matches wins, and the scan goes on behind its match.

use zreplay_ir::{InspectAction, InspectPhrase, Inspection, Operand, Pattern};

use super::Evaluator;
use crate::symbolic::shadow::Cell;
use crate::symbolic::term::{FALSE, TRUE, Term};

const MOST_INSPECTED: usize = 1024;

struct Scan<'a> {
    phrase: &'a InspectPhrase,
    start: Term,
    end: Term,
    pattern: Vec<Cell>,
    replacement: Vec<Cell>,
    /// By position: whether it matched there.
    matches: Vec<Term>,
    has_matched: Term,
}

impl<'a> Evaluator<'a> {
    fn scan(&mut self, phrase: &'a InspectPhrase, text: &[Cell]) -> Option<Scan<'a>> {
        let t = self.t;
        let (mut start, mut end) = (t.size(0), t.size(text.len()));
        if let Some(before) = &phrase.before {
            let delimiter = self.raw(before)?;
            end = self.find(text, &delimiter);
        }
        if let Some(after) = &phrase.after {
            let delimiter = self.raw(after)?;
            start = t.add(self.find(text, &delimiter), t.size(delimiter.len()));
        }
        let pattern = match &phrase.pattern {
            Pattern::Characters => Vec::new(),
            Pattern::All(it) | Pattern::Leading(it) | Pattern::First(it) | Pattern::Each(it) => {
                self.raw(it)?
            }
        };
        let replacement = match &phrase.action {
            InspectAction::Tally(_) => Vec::new(),
            InspectAction::Replace(it) => self.raw(it)?,
        };
        Some(Scan {
            phrase,
            start,
            end,
            pattern,
            replacement,
            matches: Vec::new(),
            has_matched: FALSE,
        })
    }

    /// What CONVERTING makes of each byte.
    fn conversion(&self, scan: &Scan) -> Option<[u8; 256]> {
        let mut table = std::array::from_fn(|byte| byte as u8);
        for at in (0..scan.pattern.len()).rev() {
            let to = scan.replacement.get(at % scan.replacement.len().max(1))?;
            let (Cell::Plain(from), &Cell::Plain(to)) = (scan.pattern[at], to) else { return None };
            table[usize::from(from)] = to;
        }
        Some(table)
    }

    pub(super) fn inspect(&mut self, inspection: &'a Inspection) -> Option<()> {
        let t = self.t;
        let place =
            if let Operand::Place(place) = &inspection.subject { Some(place) } else { None };
        let text = self.raw(&inspection.subject)?;
        let is_signed = place.and_then(|it| it.kind.numeric()).is_some_and(|it| it.signed);
        let scans = inspection.phrases.iter().map(|phrase| {
            (!is_signed && text.len() <= MOST_INSPECTED).then(|| self.scan(phrase, &text))?
        });
        let mut scans: Vec<_> = scans.collect::<Option<_>>()?;
        let mut out = self.bytes(&text);
        let mut is_free = vec![TRUE; text.len()];
        let tables: Vec<_> = scans.iter().map(|scan| self.conversion(scan)).collect();
        for at in 0..text.len() {
            for (scan, table) in scans.iter_mut().zip(&tables) {
                let is_bytewise =
                    matches!(scan.phrase.pattern, Pattern::Characters | Pattern::Each(_));
                let len = if is_bytewise { 1 } else { scan.pattern.len() };
                let is_inside =
                    t.and(t.at_most(scan.start, t.size(at)), t.at_most(t.size(at + len), scan.end));
                let stands =
                    if is_bytewise { TRUE } else { self.stands_at(&text, at, &scan.pattern) };
                let is_due = match scan.phrase.pattern {
                    Pattern::First(_) => t.not(scan.has_matched),
                    Pattern::Leading(_) => {
                        let previous =
                            at.checked_sub(len.max(1)).map_or(FALSE, |it| scan.matches[it]);
                        t.or(t.equal(scan.start, t.size(at)), previous)
                    }
                    _ => TRUE,
                };
                let matches = t.all([is_free[at], is_inside, stands, is_due]);
                scan.matches.push(matches);
                if let Pattern::First(_) = scan.phrase.pattern {
                    scan.has_matched = t.or(scan.has_matched, matches);
                }
                for (offset, covered) in (at..text.len()).take(len).enumerate() {
                    is_free[covered] = t.and(is_free[covered], t.not(matches));
                    let new = match scan.phrase.pattern {
                        _ if scan.replacement.is_empty() => continue,
                        Pattern::Each(_) => {
                            let table = table.as_ref()?;
                            t.translate(out[at], |it| table[usize::from(it)])
                        }
                        _ => self.byte(scan.replacement[offset % scan.replacement.len()]),
                    };
                    out[covered] = t.choose(matches, new, out[covered]);
                }
            }
        }
        for scan in &scans {
            let InspectAction::Tally(counter) = &scan.phrase.action else {
                let (area, cells) = (self.locate(place?)?, out.iter().map(|&it| self.cell(it)));
                self.write(area, cells.collect());
                continue;
            };
            let shared = scans.iter().filter(|other| other.phrase.action == scan.phrase.action);
            let ones =
                shared.flat_map(|it| &it.matches).map(|&it| t.choose(it, t.size(1), t.size(0)));
            self.add_to(counter, self.horner(ones, 1))?;
        }
        Some(())
    }
}
