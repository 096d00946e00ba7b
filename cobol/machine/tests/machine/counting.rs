//! Random control flow: the derived counts must be those that come from watching every instruction.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use zreplay_ir::{Module, Op, Outcome};
use zreplay_machine::{Counts, Executable, Machine, Observer, Parameter, Stop, View};

use crate::{compile, start};

const SIMPLE: &str = "ADD 1 TO N|ADD 1 TO N|COMPUTE I = FUNCTION MOD\\(N, 5\\)|DISPLAY N|CONTINUE\
    |PERFORM P[2-4]( THRU P4)?( [0-2] TIMES)?|GO TO P[0-4]|GO TO P[0-2] P3 P4 DEPENDING ON I\
    |EXIT PARAGRAPH|ADD 1 TO N  IF N > 9 ADD 1 TO BAD END-IF|IF N > 20 GOBACK END-IF\
    |ADD 3 TO I ON SIZE ERROR MOVE 0 TO I END-ADD\
    |SET J TO 1 SEARCH S AT END CONTINUE WHEN K\\(J\\) = I ADD 2 TO N END-SEARCH\
    |SEARCH ALL S WHEN K\\(J\\) = I ADD 1 TO N END-SEARCH";
const CONDITION: &str = "(I [<=>] [0-4]|N > [0-9]|N > 12 AND BAD = 1)( (AND|OR) I NOT = [0-4])?";

fn statement() -> impl Strategy<Value = String> {
    SIMPLE.prop_recursive(3, 12, 3, |inner| {
        (0..6, CONDITION, inner.clone(), inner).prop_map(|(form, test, a, b)| match form {
            0 => format!("IF {test} {a} {b} END-IF"),
            1 => format!("IF {test} {a} ELSE {b} END-IF"),
            2 => format!("EVALUATE I WHEN 0 WHEN 3 {a} WHEN 1 {b} END-EVALUATE"),
            3 => format!("EVALUATE TRUE WHEN {test} {a} WHEN I = 2 WHEN OTHER {b} END-EVALUATE"),
            4 => format!("PERFORM UNTIL {test} ADD 1 TO N {a} END-PERFORM {b}"),
            _ => format!("PERFORM TEST AFTER VARYING N FROM N BY 1 UNTIL {test} {a} END-PERFORM"),
        })
    })
}

/// Each instruction that was begun.
#[derive(Default)]
struct Trail(Vec<u32>);

impl Observer for Trail {
    fn before(&mut self, view: View<'_>) {
        self.0.push(view.instruction() as u32);
    }
}

impl Trail {
    /// No branch of these programs jumps to the next instruction, so what follows it tells its outcome.
    fn counts(&self, module: &Module) -> Counts {
        let ran = |at: u32| self.0.iter().filter(|&&it| it == at).count() as u64;
        let branches = module.branches.iter().map(|branch| {
            let at = branch.instruction;
            let to = match (branch.outcome, &module.code[at as usize].op) {
                (Outcome::Jumps, Op::Branch { to, .. }) => module.labels[to.index()],
                (Outcome::Selects(it), op) => module.labels[op.targets()[it as usize].index()],
                _ => at + 1,
            };
            self.0.windows(2).filter(|pair| *pair == [at, to]).count() as u64
        });
        let paragraphs = module.paragraphs.iter().map(|it| ran(module.labels[it.start.index()]));
        Counts {
            statements: module.statement_starts().iter().map(|it| it.map_or(0, ran)).collect(),
            branches: branches.collect(),
            paragraphs: paragraphs.collect(),
        }
    }
}

/// Runs, `fuel` at a time, until the program ends, abends or makes its third call, which never returns.
/// `None` if it is still looping after `turns` such runs.
fn run(
    machine: &mut Machine,
    executable: &Arc<Executable>,
    bounded: bool,
    (fuel, turns): (u32, u32),
) -> Option<()> {
    machine.reset(0);
    let area = machine.allocate(1).unwrap();
    start(machine, executable, &[Parameter { area, bounded }]);
    let mut calls = 0;
    (0..turns).find_map(|_| {
        machine.refuel(fuel);
        match machine.resume() {
            Stop::OutOfFuel => None,
            Stop::Call(_) => {
                calls += 1;
                (calls == 3).then_some(())
            }
            _ => Some(()),
        }
    })
}

fn taken(machine: &mut Machine) -> Counts {
    let mut counts = Counts::default();
    machine.take_counts(&mut counts, |_, _| {});
    counts
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn derived_counts_are_those_of_every_instruction(
        paragraphs in proptest::collection::vec(proptest::collection::vec(statement(), 0..4), 5),
    ) {
        let paragraph = |(n, statements): (usize, &Vec<String>)| {
            format!("P{n}.\n{}", statements.iter().map(|it| format!("{it}.\n")).collect::<String>())
        };
        let source = format!(
            "IDENTIFICATION DIVISION.\nPROGRAM-ID. T.\nDATA DIVISION.\nWORKING-STORAGE SECTION.
             01 I PIC 9 VALUE 1.\n01 N PIC 99 VALUE 0.\n01 G VALUE '..'. 05 BAD PIC S9(3) COMP-3.
             01 VALUE '1247'. 05 S OCCURS 4 ASCENDING K INDEXED BY J. 10 K PIC 9.
             LINKAGE SECTION.\n01 R PIC X.\nPROCEDURE DIVISION USING R.\n{}",
            paragraphs.iter().enumerate().map(paragraph).collect::<String>(),
        );
        let (executable, mut machine) = (Executable::counting(compile(&source)), Machine::new());
        let trail = Rc::new(RefCell::new(Trail::default()));
        machine.observe(Some(trail.clone()));
        let has_ended = run(&mut machine, &executable, false, (50, 20)).is_some();
        let (observed, mut expected) = (taken(&mut machine), trail.borrow().counts(executable.module()));
        if !has_ended {
            // The trail does not show which way its last instruction went.
            expected.branches.clone_from(&observed.branches);
        }
        prop_assert_eq!(&observed, &expected, "observed:\n{}", source);

        machine.reset(0);
        machine.observe(None);
        for (bounded, fuel) in [(false, 1000), (false, 0), (true, 1000), (true, 0)] {
            if has_ended {
                prop_assert!(run(&mut machine, &executable, bounded, (fuel, 2000)).is_some());
                prop_assert_eq!(&taken(&mut machine), &expected, "{} {}:\n{}", bounded, fuel, source);
            }
        }
        prop_assert_eq!(taken(&mut machine), Counts::default(), "counts are cleared");
    }
}
