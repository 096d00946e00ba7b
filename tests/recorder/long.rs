//! A task of several buffers, which a second thread stores.

use super::main;
use crate::support::Project;

/// About 4 MiB of calls that hold others.
fn long_job() -> Project {
    let linkage = "LINKAGE SECTION.\n01 P.\n05 N PIC 9(4).\n05 PIC X(996).";
    let procedure = "PERFORM 1000 TIMES CALL 'OUTER' USING R END-PERFORM\nDISPLAY R(1:4) GOBACK.";
    main("01 R PIC X(1000) VALUE ZEROS.", procedure)
        .program("OUTER", linkage, "USING P.\nADD 1 TO N CALL 'INNER' USING P GOBACK.")
        .program("INNER", linkage, "USING P.\nADD 2 TO N GOBACK.")
}

#[test]
fn a_long_task_is_whole_when_the_run_ends() {
    let project = long_job().records("run MAIN", 0).notices("MAIN.cbl", "1000 TIMES", "999 TIMES");
    let recorded = std::fs::read(project.path("r.zrec")).unwrap();
    project.zreplay(&["extract", "r.zrec", "-o", "again.zrec"]).status(0);
    assert!(
        recorded.len() > 4_000_000
            && recorded == std::fs::read(project.path("again.zrec")).unwrap()
    );
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_on_the_second_thread_ends_the_run_with_its_message() {
    let (project, script) =
        (long_job(), "trap '' XFSZ; ulimit -f 1000; exec \"$0\" run MAIN --record r.zrec");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_zreplay")]).current_dir(project.path(""));
    let output = shell.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("cannot record to r.zrec: File too large"), "{said}");
    assert_eq!(output.status.code(), Some(8));
}
