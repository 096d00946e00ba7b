//! Runs GIVEN, and sees to it that the values of VARYING reach the program.

use zreplay_compiler::Piece;
use zreplay_machine::Area;
use zreplay_scenario::Body;

use super::Current;
use crate::engine::Engine;
use crate::pass::Flow;
use crate::programs::Spot;

/// What a VARYING clause has stored.
pub struct Varied {
    /// The token of the item's name.
    pub at: usize,
    pub spot: Spot,
    pub area: Area,
    pub bytes: Vec<u8>,
}

impl Engine {
    pub(super) fn run_given(&mut self, current: &Current) -> Flow {
        self.pass.scenario.varied.clear();
        for body in &current.step.given {
            self.run_clause(current, body)?;
            if body.is_varying {
                // One varied item may overlap another.
                for varied in &mut self.pass.scenario.varied {
                    self.pass
                        .machine
                        .bytes(varied.area)
                        .unwrap_or_default()
                        .clone_into(&mut varied.bytes);
                }
            }
        }
        for Varied { at, spot, area, bytes } in std::mem::take(&mut self.pass.scenario.varied) {
            let name = current.file.script.lexeme(at).text;
            if self.pass.bytes(area) != bytes && !works_on(current, name) {
                let error = format!(
                    "GIVEN overwrites {name}, so the program would not get the value of VARYING"
                );
                return Err(self.pass.halt(error, Some(spot)));
            }
        }
        Ok(())
    }
}

/// Whether GIVEN does more with the item than store in it.
fn works_on(current: &Current, name: &str) -> bool {
    let script = &current.file.script;
    let reads = |body: &Body| {
        let (mut verb, mut is_target) = ("", false);
        body.pieces.iter().any(|piece| {
            let at = match *piece {
                Piece::Token(at) => at,
                Piece::Assign(..) => {
                    is_target = true;
                    return false;
                }
                _ => return false,
            };
            let word = script.lexeme(at).text;
            if script.starts_statement(at) {
                (verb, is_target) = (word, word == "INITIALIZE");
            }
            is_target |= verb == "MOVE" && word == "TO";
            word == name && !is_target
        })
    };
    current.step.given.iter().any(|body| !body.is_varying && reads(body))
}
