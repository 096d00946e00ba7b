//! Random programs over inputs that are small enough to try them all.

use std::collections::BTreeSet;

use fastrand::Rng;
use zreplay_explore::{Agreement, Exploration};
use zreplay_runtime::trials::{Case, Store, When};

use crate::solver::{exploration_of, solver};

const INPUTS: [&str; 5] = ["9", "S9", "S9 COMP-3", "SV9 SIGN LEADING SEPARATE", "9 COMP"];
const WORK: [&str; 9] = [
    "99",
    "S99",
    "S9V9 COMP-3",
    "S9(3) COMP",
    "9(2) COMP-5",
    "S99 SIGN LEADING",
    "9V99",
    "S9(4) COMP-5",
    "99 COMP-3",
];
const NUMBERS: [&str; 9] = ["A", "B", "A", "B", "M", "N", "3", "-7", "1.5"];
const TEXTS: [&str; 8] = ["T", "U", "G", "T(2:2)", "GIVEN-AREA", "C", "'1'", "'A1 '"];

fn pick<'a>(random: &mut Rng, from: &[&'a str]) -> &'a str {
    from[random.usize(..from.len())]
}

fn condition(random: &mut Rng) -> String {
    let relation = pick(random, &["=", "<", ">", "NOT =", ">="]);
    let (number, text) = (pick(random, &NUMBERS[..6]), pick(random, &TEXTS[..6]));
    match random.u8(..8) {
        0 => format!("{text} {relation} {}", pick(random, &TEXTS)),
        1 => format!("{text} IS {}", pick(random, &["NUMERIC", "ALPHABETIC"])),
        2 => {
            format!("{}\n{} {}", condition(random), pick(random, &["AND", "OR"]), condition(random))
        }
        3 => format!("{number} * 2 - B {relation} {}", pick(random, &NUMBERS)),
        _ => format!("{number} {relation} {}", pick(random, &NUMBERS)),
    }
}

fn statement(random: &mut Rng) -> String {
    let [x, y, z] = [(); 3].map(|()| pick(random, &NUMBERS));
    let (to, text) = (pick(random, &["M", "N"]), pick(random, &TEXTS));
    let [first, second] = [(); 2].map(|()| pick(random, &["+", "-", "*", "/"]));
    let rounded = pick(random, &["", "ROUNDED"]);
    match random.u8(..14) {
        0..3 => format!("COMPUTE {to} {rounded} = {x} {first} {y} {second} {z}"),
        3 => format!(
            "COMPUTE {to} {rounded} = {x} * 17 {first} {y}\nON SIZE ERROR MOVE 1 TO M END-COMPUTE"
        ),
        4 => format!("DIVIDE {x} BY 3 GIVING M REMAINDER N"),
        5 => format!("MOVE {x} TO {to}"),
        6 => format!(
            "MOVE {} TO {}",
            pick(random, &["K", "G", "C", "U", "J"]),
            pick(random, &["T", "R"])
        ),
        7 => format!("COMPUTE K J = {x} * {y}"),
        8 => format!("STRING {text} DELIMITED BY '1' C DELIMITED BY SIZE\nINTO R"),
        9 => format!(
            "INSPECT T TALLYING K FOR {} '1'",
            pick(random, &["ALL", "LEADING", "CHARACTERS BEFORE"])
        ),
        10 => format!(
            "INSPECT T {}",
            pick(random, &["CONVERTING '12' TO 'A '", "REPLACING FIRST '0' BY 'a'"])
        ),
        11 => format!(
            "MOVE FUNCTION {}({text}) TO U",
            pick(random, &["UPPER-CASE", "TRIM", "REVERSE"])
        ),
        12 => "UNSTRING T DELIMITED BY ALL '0' INTO U R".into(),
        _ => {
            format!("MOVE {} TO K COMPUTE N = FUNCTION MOD(J, -4)", pick(random, &["C", "A", "M"]))
        }
    }
}

fn program(random: &mut Rng) -> (Exploration, String) {
    let linkage = format!(
        "05 A PIC {}.\n05 B PIC {}.\n05 C PIC X.",
        pick(random, &INPUTS),
        pick(random, &INPUTS)
    );
    let storage = format!(
        "01 G.\n05 M PIC {} VALUE 0.\n05 N PIC {} VALUE 0.
        01 K PIC 99 VALUE 0. 01 J PIC S999 COMP-3 VALUE 0.
        01 T PIC X(3) VALUE '010'. 01 R REDEFINES T PIC X(3) JUST.
        01 U PIC X(3) VALUE SPACES.",
        pick(random, &WORK),
        pick(random, &WORK)
    );
    let parts = (0..3).map(|_| {
        let [first, second, inner] = [(); 3].map(|()| statement(random));
        format!("{first}\n{second}\nIF {}\n{inner}\nEND-IF\n", condition(random))
    });
    let procedure: String = parts.collect();
    (exploration_of(&linkage, &storage, &procedure), format!("{linkage}\n{storage}\n{procedure}"))
}

/// Every value of A and B, each with one of a few characters in C.
fn cases(exploration: &Exploration, random: &mut Rng) -> Vec<Case> {
    let layout = &exploration.module().layout;
    let record =
        (0..).map(zreplay_data::ItemId).find(|&it| layout.name(it) == "GIVEN-AREA").unwrap();
    let mut records = vec![Vec::new()];
    for numeric in layout.children(record).filter_map(|it| layout[it].kind.numeric()) {
        let extended = |start: &Vec<u8>, value| {
            let mut bytes = vec![0; numeric.byte_len() as usize];
            numeric.store(&mut bytes, value);
            [&start[..], &bytes].concat()
        };
        records = records
            .iter()
            .flat_map(|start| numeric.range().map(|it| extended(start, it)))
            .collect();
    }
    let case = |mut bytes: Vec<u8>| {
        bytes.push(random.choice([0x00, 0x40, 0x81, 0xC1, 0xF0, 0xF1, 0xF2, 0xFF]).unwrap());
        let mut case = Case::default();
        case.store(When::Start, Store { record, offset: 0, bytes });
        case
    };
    records.into_iter().map(case).collect()
}

/// More programs are tried if the variable gives their number.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("ZREPLAY_SOLVER_PROGRAMS").map_or(usual, |it| it.parse().unwrap())
}

#[test]
fn each_term_has_the_value_that_the_machine_stores() {
    let mut compared = 0;
    for seed in seeds(60) {
        let random = &mut Rng::with_seed(seed);
        let (mut exploration, source) = program(random);
        let cases = cases(&exploration, random);
        for case in random.choose_multiple(cases, 10) {
            let agreement = Agreement::of(&mut exploration.trials, case.clone());
            let code = &exploration.module().code;
            let wrong =
                Vec::from_iter(agreement.mismatches.iter().map(|&it| &code[it as usize].op));
            assert!(wrong.is_empty(), "seed {seed}: {wrong:?}\n{case:?}\n{source}");
            compared += agreement.compared;
        }
    }
    assert!(compared > 3000, "only {compared} bytes were terms");
}

#[test]
#[ignore = "needs z3"]
fn no_input_takes_a_path_that_is_called_infeasible() {
    let (mut solver, mut infeasible, mut complete) = (solver(), 0, 0);
    for seed in seeds(25) {
        let random = &mut Rng::with_seed(seed);
        let (mut exploration, source) = program(random);
        let paths = solver.paths(&mut exploration, 40);
        for case in cases(&exploration, random) {
            let counts = exploration.trials.run(&case).counts.branches;
            // With no loops, the branches that a run takes are its path.
            let taken: BTreeSet<_> =
                (0..).zip(counts).filter(|it| it.1 > 0).map(|it| it.0).collect();
            let is_taken = |route: &[u32]| route.iter().all(|it| taken.contains(it));
            assert!(
                !paths.infeasible.iter().any(|it| is_taken(it)),
                "seed {seed}: {case:?}\n{source}"
            );
            let is_listed = paths
                .feasible
                .iter()
                .any(|it| it.route.len() == taken.len() && is_taken(&it.route));
            assert!(is_listed || !paths.is_complete, "seed {seed}: {case:?}\n{source}");
        }
        infeasible += paths.infeasible.len();
        complete += usize::from(paths.is_complete);
    }
    assert!(infeasible > 15 && complete > 5, "{infeasible} infeasible, {complete} complete");
}
