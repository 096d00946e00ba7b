//! Lays tests out as a file, with what several repeat moved to shared set-up.

use std::collections::{BTreeMap, BTreeSet};

use super::checks::Checks;
use super::clauses::{Clause, Scene};
use super::literals::{Line, quoted};

const WIDEST_LINE: usize = 110;
/// A named set-up must save this many lines.
const LEAST_SAVING: usize = 8;

#[derive(Clone)]
pub struct Test {
    pub title: String,
    /// Why it is not run.
    pub skip: Option<String>,
    pub scene: Scene,
    pub checks: Checks,
    /// It relies on no set-up but the pinned clauses.
    pub is_plain: bool,
}

/// What a set-up can hold.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Given(Line),
    Answer(Clause),
}

#[derive(Default)]
pub struct Document {
    pub text: String,
    /// By line: its test, and its statement if it has one.
    pub owners: Vec<(Option<usize>, Option<String>)>,
    test: Option<usize>,
}

impl Test {
    fn parts(&self) -> BTreeSet<Part> {
        let answers = self.scene.answers.iter().filter(|it| it.1.is_some() && is_success(&it.0));
        let given = self.scene.given.iter().cloned().map(Part::Given);
        given
            .chain(answers.map(|it| Part::Answer(it.0.clone())))
            .filter(|_| !self.is_plain)
            .collect()
    }

    /// Gives them in the test's order.
    fn take(&mut self, parts: &BTreeSet<Part>) -> Scene {
        let Scene { given, answers, .. } = &mut self.scene;
        let given = given.extract_if(.., |it| parts.contains(&Part::Given(it.clone()))).collect();
        let answers =
            answers.extract_if(.., |it| parts.contains(&Part::Answer(it.0.clone()))).collect();
        Scene { given, answers, ..Scene::default() }
    }
}

/// A failure is what its test is about, so it stays there.
fn is_success(clause: &Clause) -> bool {
    !clause
        .lines
        .iter()
        .any(|line| line.text.starts_with("RESPOND") || line.text.starts_with("ROW RESPOND"))
}

/// What can apply to every test. `is_harmless` says whether an answer or a stub would change no test that lacks it.
fn take_general(tests: &mut [Test], is_harmless: &dyn Fn(&Scene) -> bool) -> Scene {
    let mut general = Scene::default();
    let stubs = BTreeSet::from_iter(tests.iter().flat_map(|it| it.scene.stubs.clone()));
    let stub = |name: &String| Scene { stubs: vec![name.clone()], ..Scene::default() };
    general.stubs.extend(stubs.into_iter().filter(|name| is_harmless(&stub(name))));
    let mut repeats: BTreeMap<_, usize> = BTreeMap::new();
    for test in tests.iter_mut() {
        test.scene.stubs.retain(|name| !general.stubs.contains(name));
        for answer in test.scene.answers.iter().filter(|it| it.1.is_some() && is_success(&it.0)) {
            *repeats.entry(answer.clone()).or_default() += 1;
        }
    }
    let mut repeats = Vec::from_iter(repeats.into_iter().filter(|it| it.1 >= 3));
    repeats.sort_by_key(|it| std::cmp::Reverse(it.1));
    for (answer, _) in repeats {
        if general.answers.iter().all(|it| it.1 != answer.1)
            && is_harmless(&Scene { answers: vec![answer.clone()], ..Scene::default() })
        {
            general.answers.push(answer);
        }
    }
    let shared = general.answers.iter().map(|it| Part::Answer(it.0.clone())).collect();
    tests.iter_mut().filter(|it| !it.is_plain).for_each(|test| _ = test.take(&shared));
    let everywhere = tests.iter().map(Test::parts).reduce(|a, b| &a & &b).unwrap_or_default();
    let given = everywhere.into_iter().filter(|it| matches!(it, Part::Given(_))).collect();
    if tests.len() > 1 {
        tests.iter_mut().for_each(|test| general.given = test.take(&given).given);
    }
    general
}

/// The parts that save most lines if they are shared, and the tests that have them all.
fn best_to_share(tests: &[Test]) -> Option<(BTreeSet<Part>, Vec<usize>)> {
    let parts = Vec::from_iter(tests.iter().map(Test::parts));
    let pairs =
        (0..parts.len()).flat_map(|a| (a + 1..parts.len().min(a + 12)).map(move |b| (a, b)));
    let common = BTreeSet::from_iter(pairs.map(|(a, b)| &parts[a] & &parts[b]));
    let candidates = common.into_iter().filter(|it| !it.is_empty()).map(|shared| {
        let users = Vec::from_iter((0..parts.len()).filter(|&it| shared.is_subset(&parts[it])));
        let len = |part: &Part| if let Part::Answer(it) = part { it.lines.len() } else { 1 };
        let lines: usize = shared.iter().map(len).sum();
        ((lines * (users.len() - 1)).saturating_sub(users.len()), shared, users)
    });
    candidates.max_by_key(|it| it.0).filter(|it| it.0 >= LEAST_SAVING).map(|it| (it.1, it.2))
}

/// For the first thing that it sets or answers.
fn set_up_name(scene: &Scene, taken: &[(String, Scene)]) -> String {
    let field = scene.given.first().and_then(|line| match line.text.strip_prefix("SET ") {
        Some(rest) => rest.split(' ').next(),
        None if line.comment.is_empty() => line.text.rsplit(" TO ").next(),
        None => line.comment.split([' ', ',']).next(),
    });
    let call = scene
        .answers
        .first()
        .and_then(|it| it.1.as_ref())
        .map(|it| it.to_string().replace('"', ""));
    let name = format!("usual {}", field.or(call.as_deref()).unwrap_or("values"));
    let numbered = (2..).map(|number| format!("{name} {number}"));
    let mut names = [name.clone()].into_iter().chain(numbered);
    names.find(|name| taken.iter().all(|it| it.0 != *name)).unwrap_or_default()
}

impl Document {
    /// `set_up` is the text that says what to RUN, with any pinned clauses.
    pub fn new(
        heading: &str,
        set_up: &str,
        mut tests: Vec<Test>,
        is_harmless: &dyn Fn(&Scene) -> bool,
    ) -> Self {
        let general = take_general(&mut tests, is_harmless);
        let (mut named, mut uses) = (Vec::new(), vec![Vec::new(); tests.len()]);
        while let Some((parts, users)) = best_to_share(&tests) {
            let scenes = Vec::from_iter(users.iter().map(|&user| tests[user].take(&parts)));
            let name = set_up_name(&scenes[0], &named);
            users.iter().for_each(|&user| uses[user].push(name.clone()));
            named.extend(scenes.into_iter().next().map(|scene| (name, scene)));
        }
        let mut document = Self::default();
        heading.lines().chain([""]).chain(set_up.lines()).for_each(|line| document.line(line));
        document.scene(&general);
        for (name, scene) in &named {
            document.line("");
            document.line(&format!("SETUP {}.", quoted(name)));
            document.scene(scene);
        }
        for (index, (test, uses)) in tests.iter().zip(uses).enumerate() {
            document.test = Some(index);
            document.line("");
            if test.skip.is_some() && tests[..index].iter().all(|it| it.skip.is_none()) {
                document.line("*> Findings: each of these inputs ends the program in a program check. To see it, delete the SKIP.");
                document.line("");
            }
            document.line(&format!("TEST {}.", quoted(&test.title)));
            test.skip.iter().for_each(|why| document.line(&format!("    SKIP {}.", quoted(why))));
            uses.iter().for_each(|name| document.line(&format!("    USE {}.", quoted(name))));
            document.scene(&test.scene);
            test.checks.before.iter().for_each(|it| document.clause(&it.head, &it.lines));
            document.clause("THEN", &test.checks.then);
        }
        document
    }

    fn line(&mut self, text: &str) {
        self.text += text.trim_end();
        self.text.push('\n');
        self.owners.push((self.test, None));
    }

    fn scene(&mut self, scene: &Scene) {
        scene.settings.iter().for_each(|setting| self.line(&format!("    {setting}.")));
        let stubs =
            Vec::from_iter(BTreeSet::from_iter(scene.stubs.iter().map(|name| quoted(name))));
        stubs.chunks(8).for_each(|names| self.line(&format!("    STUB {}.", names.join(", "))));
        self.clause("GIVEN", &scene.given);
        scene.answers.iter().for_each(|(it, _)| self.clause(&it.head, &it.lines));
    }

    fn clause(&mut self, head: &str, lines: &[Line]) {
        let is_short = matches!(lines, [it] if head.len() + it.text.len() + it.comment.len() + 10 < WIDEST_LINE);
        let (mut lead, mut indent) = (format!("    {head} "), " ".repeat(head.len() + 5));
        if head.ends_with(':') && !is_short {
            self.line(&lead);
            (lead, indent) = (" ".repeat(8), " ".repeat(8));
        }
        for (index, Line { text, comment }) in lines.iter().enumerate() {
            let (start, end) = (
                if index == 0 { &lead } else { &indent },
                if index + 1 == lines.len() { "." } else { "" },
            );
            let comment =
                if comment.is_empty() { String::new() } else { format!("  *> {comment}") };
            self.line(&format!("{start}{text}{end}{comment}"));
            self.owners.last_mut().into_iter().for_each(|owner| owner.1 = Some(text.clone()));
        }
    }
}
