//! End-to-end tests: each writes a project, runs the `zreplay` binary on it, and reads what a user would.
//!
//! Recordings come from `zreplay_generator`, with values worked out from the COBOL. Exits come from `fixtures/`.

mod bad_input;
mod baselines;
mod cics;
mod cobol_exits;
mod comparison;
mod containment;
mod control;
mod coverage;
mod data;
mod diff;
mod differential;
mod edits;
mod endings;
mod example;
mod exits;
mod families;
mod findings;
mod fragments;
mod gaps;
mod html;
mod ibm_recordings;
mod ibm_test_cases;
mod json;
mod live;
mod mutation;
mod new_exits;
mod own_recordings;
mod progress;
mod recorder;
mod reruns;
mod running;
mod scenario_pitfalls;
mod scenarios;
mod seeds;
mod serving;
mod sql;
mod stores;
mod subsystems;
mod support;
mod tables;
mod timeline;
mod watching;
mod what_ifs;
mod zos;
