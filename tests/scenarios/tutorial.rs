//! Follows docs/tutorial.md as a reader would, and runs the scenarios that other pages show.
//!
//! A block with a file's name after its language is saved as that file, or as a `diff` is applied to it. A `console`
//! block is one command and all that it prints.

use crate::support::{Project, repository};

/// The first line and the text of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// The time that ends the summary's line varies.
fn timeless(output: &str) -> Vec<&str> {
    let lines = output.trim_end().lines().map(str::trim_end);
    lines
        .map(|line| line.strip_suffix(" s)").map_or(line, |it| it.rsplit_once(' ').unwrap().0))
        .collect()
}

#[test]
fn the_tutorials_commands_print_what_it_shows() {
    let (mut project, mut commands) = (Project::new(), 0);
    for (header, text) in blocks(include_str!("../../docs/tutorial.md")) {
        match header.split_whitespace().collect::<Vec<_>>()[..] {
            ["console"] => {
                let (command, shown) = text.split_once('\n').unwrap();
                let arguments: Vec<_> =
                    command.strip_prefix("$ zreplay ").unwrap().split(' ').collect();
                let printed = project.zreplay(&arguments).output;
                assert!(timeless(&printed) == timeless(shown), "{command} printed\n{printed}");
                commands += 1;
            }
            ["diff", name] => {
                let side = |sign| -> String {
                    text.split_inclusive('\n').filter_map(|line| line.strip_prefix(sign)).collect()
                };
                project = project.edit(name, &side('-'), &side('+'));
            }
            [_, name] => project = project.file(name, text),
            _ => panic!("nothing checks the block that starts with {header}"),
        }
    }
    assert!(commands > 0);
    project.test().passed();
}

#[test]
fn the_whole_tests_in_the_readme_and_the_reference_pass() {
    for page in [include_str!("../../README.md"), include_str!("../../docs/scenarios.md")] {
        let is_whole = |text: &&str| text.starts_with("TEST ") && text.contains("VERIFY");
        let tests: String = blocks(page).map(|block| block.1).filter(is_whole).collect();
        Project::bank()
            .copy(&repository().join("examples/recordings"), "recordings")
            .scenario(&tests)
            .test()
            .passed();
    }
}
