//! The CWA, TWA and TCTUA in our own recordings, which hold them without the zeros at their ends.
//!
//! ADDRESS gives an area's contents, and the entry of a logical level what the program finds and leaves there.

use std::rc::Rc;

use zreplay_calls::{ArgKey, cics};
use zreplay_recording::Task;

use crate::call::{Call, Origin};
use crate::pass::{Flow, Pass};

impl Pass {
    pub fn own_task(&self) -> Option<Rc<Task>> {
        self.playback.as_ref().filter(|it| !it.coverage.has_gaps).map(|it| Rc::clone(&it.task))
    }

    /// Only an area that no program has had yet takes the recorded contents, which would cover up the program's own.
    pub(super) fn deliver_work_areas(&mut self, index: usize) -> Flow {
        let Some(task) = self.own_task() else { return Ok(()) };
        for key in cics::WORK_AREAS {
            if let Some(bytes) = task.output(&task.calls[index], key)
                && self.work_area_contents(key).is_none()
            {
                let area = self.work_area(key)?;
                self.put(area, bytes);
            }
        }
        Ok(())
    }

    /// Other tasks have changed the CWA while the recorded call waited, having found in it what this one had put there.
    pub(super) fn deliver_others_changes(&mut self, call: &Call, index: usize) -> Flow {
        let Some(task) = self.own_task() else { return Ok(()) };
        let recorded = &task.calls[index];
        let sides = task.input(recorded, cics::CWA).zip(task.output(recorded, cics::CWA));
        let Some((lent, returned)) = sides else { return Ok(()) };
        self.compare_work_area(cics::CWA, lent, &call.program, "waits with");
        self.merge_work_area(cics::CWA, lent, returned)
    }

    /// The LINK or XCTL is about to make the entry. The areas are an input of a played program, or its output.
    pub fn pass_work_areas(&mut self, transfer: &Call, entry: &Call) -> Flow {
        let Some((task, index)) = self.own_task().zip(self.next_recorded()) else { return Ok(()) };
        for key in cics::WORK_AREAS {
            let Some(then) = task.input(&task.calls[index], key) else { continue };
            if let Origin::Played(_) = transfer.origin {
                let given = self.work_area_contents(key).unwrap_or_default().to_vec();
                // After a what-if, nothing tells its bytes from those that the played program has changed.
                if !self.changed {
                    self.merge_work_area(key, &given, then)?;
                }
            } else if entry.callee.is_none() && first_asked(&task, index, key).is_some() {
                self.compare_work_area(key, then, &entry.resource, "is given");
            }
        }
        Ok(())
    }

    /// What the played program that was entered at `index` has left in the areas that it asked for.
    pub fn hand_back_work_areas(&mut self, index: usize) -> Flow {
        let Some(task) = self.own_task() else { return Ok(()) };
        for key in cics::WORK_AREAS {
            if let Some(left) = task.output(&task.calls[index], key)
                && let Some(given) = first_asked(&task, index, key)
            {
                self.merge_work_area(key, given, left)?;
            }
        }
        Ok(())
    }

    fn merge_work_area(&mut self, key: ArgKey, given: &[u8], left: &[u8]) -> Flow {
        let (area, len) = (self.work_area(key)?, left.len().max(given.len()));
        let [given, left] = [given, left].map(|it| [it, &vec![0; len - it.len()]].concat());
        self.merge_result(area, &given, &left);
        Ok(())
    }

    pub(super) fn compare_work_areas(&mut self, call: &Call, index: usize) {
        let Some(task) = self.own_task() else { return };
        for key in cics::WORK_AREAS {
            if let Some(then) = task.output(&task.calls[index], key) {
                self.compare_work_area(key, then, &call.resource, "leaves");
            }
        }
    }

    fn compare_work_area(&mut self, key: ArgKey, then: &[u8], program: &str, verb: &str) {
        let Some(now) = self.work_area_contents(key) else { return };
        let byte = |bytes: &[u8], at| bytes.get(at).copied().unwrap_or(0);
        if let Some(at) = (0..then.len().max(now.len())).find(|&at| byte(then, at) != byte(now, at))
        {
            let (place, then, now) = (at + 1, byte(then, at), byte(now, at));
            let change = format!("byte {place} was X'{then:02X}', and is now X'{now:02X}'");
            self.diverge(format!("{program} {verb} a different {key}: {change}"), None);
        }
    }
}

/// The area's contents at the first ADDRESS of it inside the entry.
fn first_asked(task: &Task, entry: usize, key: ArgKey) -> Option<&[u8]> {
    let inside = &task.calls[entry..task.calls[entry].end as usize];
    inside.iter().filter(|it| *it.command == cics::ADDRESS).find_map(|it| task.output(it, key))
}
