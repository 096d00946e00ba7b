use zreplay_explore::{Exploration, Paths, Solver, Step};
use zreplay_runtime::trials::Case;

use crate::trials_of;

pub fn exploration_of(linkage: &str, storage: &str, procedure: &str) -> Exploration {
    let source = format!(
        "DATA DIVISION. WORKING-STORAGE SECTION.\n{storage}\nLINKAGE SECTION. 01 GIVEN-AREA.\n{linkage}
        PROCEDURE DIVISION USING GIVEN-AREA.\n{procedure}\nGOBACK."
    );
    Exploration::new(trials_of(&source, ""))
}

pub fn solver() -> Solver {
    Solver::find().expect("z3 is on PATH")
}

fn labels(exploration: &Exploration, route: &[u32]) -> String {
    let label = |&id: &u32| exploration.module().branches[id as usize].label;
    Vec::from_iter(route.iter().map(label)).join(", ")
}

/// The values that take each feasible path, and the infeasible paths.
fn two_tests(x: &str, y: &str) -> (Vec<(String, f64, f64)>, Vec<String>) {
    let mut exploration = exploration_of(
        &format!("05 X PIC {x}.\n05 Y PIC {y}."),
        "01 SHOWN PIC -9(9).99.",
        "IF X < Y CONTINUE ELSE CONTINUE END-IF
        IF Y - X + 10 > 30 CONTINUE ELSE CONTINUE END-IF
        MOVE X TO SHOWN DISPLAY SHOWN MOVE Y TO SHOWN DISPLAY SHOWN",
    );
    let paths = solver().paths(&mut exploration, 100);
    assert!(paths.is_complete, "{:?}", paths.undecided);
    let feasible = paths.feasible.iter().map(|path| {
        let [x, y] = [0, 1].map(|it| path.run.displayed[it].trim().parse().unwrap());
        (labels(&exploration, &path.route), x, y)
    });
    (feasible.collect(), paths.infeasible.iter().map(|it| labels(&exploration, it)).collect())
}

#[test]
#[ignore = "needs z3"]
fn each_path_has_values_or_is_shown_infeasible() {
    let (wide, narrow) = (&["ELSE, IF"][..], &["ELSE, IF", "IF, IF"][..]);
    for (x, y, expected) in [
        ("9(4)", "9(4)", wide),
        ("S9(5)V99 COMP-3", "S9(4) COMP", wide),
        ("S9 SIGN LEADING SEPARATE", "99 COMP-5", wide),
        ("S99", "9", wide),
        // The difference is at most 9 + 9.99, and must be over 20.
        ("S9", "9V99 COMP-3", narrow),
        ("9", "9", narrow),
    ] {
        let (feasible, mut infeasible) = two_tests(x, y);
        infeasible.sort();
        assert_eq!(infeasible, expected, "{x} and {y}");
        assert_eq!(feasible.len(), 4 - expected.len());
        let label = |holds| if holds { "IF" } else { "ELSE" };
        for (route, x, y) in feasible {
            assert_eq!(route, format!("{}, {}", label(x < y), label(y - x + 10.0 > 30.0)));
        }
    }
}

fn paths_of(linkage: &str, storage: &str, procedure: &str, limit: usize) -> Paths {
    solver().paths(&mut exploration_of(linkage, storage, procedure), limit)
}

#[test]
#[ignore = "needs z3"]
fn nothing_is_infeasible_behind_a_guess_a_call_or_the_limit() {
    let storage = "01 N PIC 9(4). 01 E PIC ZZZ9. 01 RC PIC S9(8) COMP.";
    for procedure in [
        "COMPUTE N = X ** 2 IF N = 49 CONTINUE END-IF",
        "MOVE X TO E IF E = '  77' CONTINUE END-IF",
        "IF ADDRESS OF GIVEN-AREA = NULL CONTINUE END-IF",
        "CALL 'OTHER' IF RETURN-CODE = 8 CONTINUE END-IF",
        "ACCEPT N FROM TIME IF N = 7 CONTINUE END-IF",
        "PERFORM X TIMES ADD 1 TO N END-PERFORM\nIF N = 77 CONTINUE END-IF",
    ] {
        let mut exploration = exploration_of("05 X PIC 99.", storage, procedure);
        let paths = solver().paths(&mut exploration, 5);
        assert!(!paths.is_complete && !paths.undecided.is_empty(), "{procedure}");
        assert!(exploration.proofs.iter().all(Option::is_none), "{procedure}");
        // After no turn of the loop, N really is not 77.
        assert!(paths.infeasible.is_empty() || procedure.contains("TIMES"), "{procedure}");
    }
}

#[test]
#[ignore = "needs z3"]
fn every_subscript_is_tried_before_a_path_is_infeasible() {
    let table = "01 T VALUE 'ABCDEFGHI'. 05 E PIC X OCCURS 9.";
    let procedure = |letter| format!("IF I > 0 IF E(I) = '{letter}' CONTINUE END-IF END-IF");
    let [present, absent] = ['G', 'Z'].map(|it| paths_of("05 I PIC 9.", table, &procedure(it), 50));
    assert_eq!((present.feasible.len(), present.infeasible.len()), (3, 0));
    assert_eq!((absent.feasible.len(), absent.infeasible.len()), (2, 1));
}

#[test]
#[ignore = "needs z3"]
fn a_branch_on_no_path_is_proved_impossible() {
    let procedure = "COMPUTE N = X * 2 IF N = 7 CONTINUE END-IF";
    let mut exploration = exploration_of("05 X PIC 99.", "01 N PIC 99.", procedure);
    solver().prove(&mut exploration, 10);
    assert_eq!(Vec::from_iter(exploration.proofs.iter().map(Option::is_some)), [true, false]);
}

#[test]
#[ignore = "needs z3"]
fn a_branch_that_another_call_could_take_is_not_impossible() {
    for procedure in [
        "IF N = 1 CONTINUE END-IF MOVE 1 TO N",
        "GOBACK. ENTRY 'OTHER' USING GIVEN-AREA.\nIF X = 1 CONTINUE END-IF",
    ] {
        let mut exploration = exploration_of("05 X PIC 99.", "01 N PIC 9 VALUE 0.", procedure);
        solver().prove(&mut exploration, 10);
        assert!(exploration.proofs.iter().all(Option::is_none), "{procedure}");
    }
}

#[test]
#[ignore = "needs z3"]
fn a_move_that_overtakes_itself_is_not_taken_for_a_copy() {
    let procedure = "MOVE T(1:3) TO T(2:3)\nIF T(1:1) = 'A' IF T(4:1) = 'A' CONTINUE END-IF END-IF";
    let paths = paths_of("05 T PIC X(4).", "", procedure, 10);
    assert!(!paths.is_complete);
}

fn reaches(mut exploration: Exploration) -> bool {
    exploration.offer(&Case::default(), Step::Seeds);
    solver().step(&mut exploration, 500);
    exploration.corpus.iter().any(|kept| kept.run.displayed.contains(&"HIT".into()))
}

#[test]
#[ignore = "needs z3"]
fn it_sees_through_each_kind_of_statement() {
    let linkage = "05 P PIC S9(7)V99 COMP-3. 05 B PIC S9(4) COMP.
        05 Z PIC 9(6). 05 T PIC X(8). 05 U PIC X(8).";
    let storage = "01 N PIC S9(5)V9 VALUE 0. 01 K PIC 99 VALUE 0.
        01 W PIC X(20) VALUE SPACES. 01 V PIC X(4).
        01 G. 05 G1 PIC 99. 05 G2 PIC 9(4). 01 H REDEFINES G.
        05 H1 PIC X(3). 05 H2 PIC 999.
        01 OK PIC X VALUE 'Y'. 01 TAB VALUE 'ABCDEFGHI'.
        05 E PIC X OCCURS 9.";
    for (statements, condition) in [
        ("COMPUTE N ROUNDED = P * 1.075 - B", "N = -4321.7 AND B > 9"),
        ("DIVIDE Z BY 97 GIVING N REMAINDER K", "K = 1 AND N > 5000"),
        ("ADD P TO N ON SIZE ERROR MOVE 1 TO K END-ADD", "K = 1"),
        ("COMPUTE N = B * Z", "N = 391 AND B > 1 AND Z > 1"),
        ("MOVE Z TO K", "K = 42 AND Z > 700000"),
        ("MOVE Z TO G1 G2 MOVE G TO W", "H2 = 731 AND W(3:1) = '8'"),
        ("MOVE P TO N MOVE B TO V", "N = -12.3 AND V = '0815'"),
        ("STRING T DELIMITED BY SIZE U DELIMITED BY SIZE INTO W", "W(7:4) = 'WXYZ'"),
        ("STRING T DELIMITED BY '*' '!' DELIMITED BY SIZE INTO W", "W(1:2) = 'QR'"),
        ("CONTINUE", "T IS NUMERIC AND U IS ALPHABETIC-LOWER AND U > 'b'"),
        ("CONTINUE", "FUNCTION UPPER-CASE(T) = 'YES' AND T NOT = 'YES'"),
        ("CONTINUE", "FUNCTION LENGTH(FUNCTION TRIM(T)) = 5"),
        ("IF FUNCTION TEST-NUMVAL-C(T) = 0\nCOMPUTE N = FUNCTION NUMVAL-C(T) END-IF", "N = -905"),
        ("INSPECT T TALLYING K FOR ALL 'AB'", "K = 3"),
        ("INSPECT T CONVERTING 'ABC' TO '123'", "T = '1 2 3'"),
        ("UNSTRING T DELIMITED BY ',' INTO V W", "W = 'OK'"),
        ("IF B > 0 AND < 10 MOVE E(B) TO V END-IF", "V = 'G'"),
        ("IF B > 0 AND < 9 MOVE T(B:1) TO V END-IF", "V = '?'"),
        (
            "IF Z NOT = 271828 MOVE 'N' TO OK END-IF\nIF T NOT = 'KEY' MOVE 'N' TO OK END-IF
            IF P NOT = 3.14 MOVE 'N' TO OK END-IF\nIF B NOT = -7 MOVE 'N' TO OK END-IF",
            "OK = 'Y'",
        ),
    ] {
        let procedure = format!("{statements}\nIF {condition}\nDISPLAY 'HIT' END-IF");
        assert!(reaches(exploration_of(linkage, storage, &procedure)), "{procedure}");
    }
}

#[test]
#[ignore = "needs z3"]
fn it_adds_rows_to_a_cursor_and_solves_for_them() {
    let storage = "EXEC SQL INCLUDE SQLCA END-EXEC. 01 N PIC S9(4) COMP.
        01 TOTAL PIC S9(9) VALUE 0. 01 SEEN PIC 99 VALUE 0.
        EXEC SQL DECLARE C CURSOR FOR SELECT N FROM T END-EXEC.";
    let procedure = "EXEC SQL OPEN C END-EXEC
        PERFORM UNTIL SQLCODE NOT = 0
        EXEC SQL FETCH C INTO :N END-EXEC
        IF SQLCODE = 0 ADD N TO TOTAL ADD 1 TO SEEN END-IF END-PERFORM
        IF SEEN = 4 IF TOTAL = 31416 DISPLAY 'HIT' END-IF END-IF";
    assert!(reaches(exploration_of("05 X PIC X.", storage, procedure)));
}

#[test]
#[cfg(unix)]
fn a_z3_that_is_missing_dies_or_babbles_is_no_solver() {
    for program in ["no-such-z3", "false", "echo"] {
        assert!(Solver::with(program.into()).is_none(), "{program}");
    }
}

#[test]
#[cfg(unix)]
fn a_z3_that_dies_later_proves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let [source, program] = ["source", "z3"].map(|name| folder.path().join(name));
    let script = "#!/bin/sh
        mkdir \"$0.ran\" || exit
        read a; read a; echo sat; echo end-of-answer
        read a; read a; echo '((v 7))'; echo end-of-answer";
    std::fs::write(&source, script).unwrap();
    // A file that this process has had open for writing may be busy while other tests start children.
    let mut install = std::process::Command::new("install");
    assert!(install.args([&source, &program]).status().unwrap().success());
    let mut solver = Solver::with(program).unwrap();
    let mut exploration = exploration_of("05 X PIC 99.", "", "IF X * 2 = 7 CONTINUE END-IF");
    let paths = solver.paths(&mut exploration, 10);
    assert_eq!((paths.infeasible.len(), paths.undecided.len()), (0, 1));
    assert!(solver.failures() > 0);
}
