//! What an observer is told.

use std::cell::RefCell;
use std::rc::Rc;

use zreplay_ir::Op;
use zreplay_machine::{Area, Executable, Machine, Observer, Stop, View, Write};

use super::{compile, finish, program, start};

/// Keeps a copy of storage from nothing but the writes that it is told of.
struct Mirror(Vec<u8>);

impl Observer for Mirror {
    fn before(&mut self, view: View<'_>) {
        self.0.resize(view.memory().len(), 0);
        assert!(self.0 == view.memory(), "a write went untold before {}", view.instruction());
    }

    fn wrote(&mut self, view: View<'_>, Write { area, .. }: Write<'_>) {
        self.0.resize(view.memory().len(), 0);
        let bytes = view.bytes(area).unwrap();
        self.0[area.address as usize..][..bytes.len()].copy_from_slice(bytes);
    }
}

#[track_caller]
pub fn check_mirrored(source: &str, expected: &[&str]) {
    let (executable, mut machine) = (Executable::new(compile(source)), Machine::new());
    let mirror = Mirror(machine.view().memory().to_vec());
    machine.observe(Some(Rc::new(RefCell::new(mirror))));
    start(&mut machine, &executable, &[]);
    assert_eq!(finish(&mut machine, &executable), expected);
}

#[derive(Default)]
struct Log(Vec<String>);

impl Observer for Log {
    fn before(&mut self, view: View<'_>) {
        match &view.module().unwrap().code[view.instruction()].op {
            Op::Perform { .. } => self.0.push("perform".into()),
            Op::Branch { condition, when, .. } => {
                self.0.push(format!("jumps: {}", view.condition(condition).unwrap() == *when))
            }
            _ => {}
        }
    }

    fn wrote(&mut self, view: View<'_>, Write { area, before, by }: Write<'_>) {
        if !before.is_empty() {
            self.0.push(format!("{by:?} {before:X?} {:X?}", view.bytes(area).unwrap()));
        }
    }
}

#[test]
fn an_observer_hears_instructions_and_the_owner_in_order() {
    let source = program(
        "01 G. 05 A PIC 9 VALUE 1. 05 FILLER PIC X VALUE 'A'. 05 B PIC X VALUE 'B'.",
        "M. PERFORM P. CALL 'X' USING A. IF A = 7 INITIALIZE G END-IF. GOBACK.
         P. ADD 1 TO A.",
    );
    let (executable, mut machine) = (Executable::new(compile(&source)), Machine::new());
    let log = Rc::new(RefCell::new(Log::default()));
    machine.observe(Some(log.clone()));
    start(&mut machine, &executable, &[]);
    assert!(matches!(machine.resume(), Stop::Call(_)));
    let a: Area = machine.arguments()[0];
    machine.bytes_mut(a).unwrap()[0] = 0xF7;
    assert_eq!(machine.resume(), Stop::Returned);
    assert_eq!(
        log.borrow().0,
        [
            "perform",
            "Instruction [F1] [F2]",
            "Borrower [F2] [F7]",
            "jumps: false",
            "Instruction [F7] [F0]",
            "Instruction [C2] [40]"
        ]
    );
}
