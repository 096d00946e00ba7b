//! Scenarios in a project, and a check that they can both pass and fail.

use super::{Project, Run, repository};

impl Project {
    /// The example application's recorded programs with the generator's recordings of them, and none of its tests.
    pub fn bank() -> Self {
        let example = repository().join("examples");
        ["cobol", "copy", "bms"]
            .into_iter()
            .fold(Self::new(), |project, folder| project.copy(&example.join(folder), folder))
            .copy(&repository().join("tests/generator/recordings"), "recordings")
            .element(
                "<source programs='cobol/C*,cobol/INTEREST.cbl,cobol/PAYMENTS.cbl' copybooks='copy' maps='bms'/>",
            )
    }

    /// Writes `t.scenario`, or writes it again.
    pub fn scenario(self, text: &str) -> Self {
        let is_new = !self.path("t.scenario").exists();
        let project = self.file("t.scenario", text);
        if is_new { project.element("<scenarios files='t.scenario'/>") } else { project }
    }

    /// Runs the tests that each `TEST.` starts; what comes before the first is their set-up.
    ///
    /// Each must pass with the left side of every `{right|wrong}` in it, and fail with any one of the right sides.
    #[track_caller]
    pub fn proves(self, text: &str) -> Run {
        let mut parts = text.split("TEST.");
        let (mut file, mut cases) = (parts.next().unwrap().to_owned(), Vec::new());
        for (test, clauses) in (1..).zip(parts) {
            let choices = clauses.matches('{').count();
            assert!(choices > 0, "nothing shows that this can fail: {clauses}");
            for wrong in 0..=choices {
                let (name, clauses) = (format!("case {test}.{wrong};"), choose(clauses, wrong));
                file += &format!("TEST \"{name}\".{clauses}\n");
                cases.push((name, wrong > 0, clauses));
            }
        }
        let project = self.scenario(&file);
        let run = project.zreplay(&["test", "--jobs", "1", "--junit", "junit.xml"]);
        assert!(project.path("junit.xml").exists(), "{}", run.output);
        let junit = project.read("junit.xml");
        let junit = roxmltree::Document::parse(&junit).unwrap();
        let mut surprises = String::new();
        for (name, should_fail, clauses) in cases {
            let is_its = |node: &roxmltree::Node| {
                node.attribute("name").is_some_and(|it| it.contains(&name))
            };
            let iterations: Vec<_> = junit.descendants().filter(is_its).collect();
            let outcomes = || iterations.iter().flat_map(|case| case.children());
            let has = |tag| outcomes().any(|node| node.has_tag_name(tag));
            if iterations.is_empty()
                || has("error")
                || has("skipped")
                || has("failure") != should_fail
            {
                let said: String = outcomes().filter_map(|node| node.text()).collect();
                let verdict = if should_fail { "fail" } else { "pass" };
                surprises += &format!("{name} should {verdict}:{clauses}\n{}\n", said.trim());
            }
        }
        assert!(surprises.is_empty(), "\n{surprises}");
        run.status(4)
    }
}

/// Takes the right side of that choice, counting from 1, and the left side of the others.
fn choose(text: &str, wrong: usize) -> String {
    let mut parts = text.split('{');
    let mut chosen = parts.next().unwrap().to_owned();
    for (number, part) in (1..).zip(parts) {
        let (choice, rest) = part.split_once('}').unwrap();
        let (right, other) = choice.split_once('|').unwrap();
        chosen.extend([if number == wrong { other } else { right }, rest]);
    }
    chosen
}
