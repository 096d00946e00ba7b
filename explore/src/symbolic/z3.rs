//! One long-lived `z3 -in`, spoken to in SMT-LIB.
//!
//! Its work is bounded by `rlimit`, which counts steps and so gives the same answers on any machine. A Z3 that dies,
//! babbles or stays silent costs one query, and is started again.

use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use zreplay_runtime::interrupt::Unfinished;

const STEPS_PER_QUERY: u32 = 400_000;
const PATIENCE: Duration = Duration::from_secs(5);
/// After so many, it is asked no more.
const MOST_FAILURES: u32 = 4;
/// Z3 leaves at the end of its input. Should we be killed while it hangs, it leaves after this long.
const LIFETIME: &str = "-T:600";
/// Z3's newer arithmetic is the better at scaling and rounding. Over many bytes and nibbles it can take seconds before
/// it has counted its steps, so a query with more variables than this gets the older.
const FEW_VARIABLES: usize = 12;
const END: &str = "end-of-answer";

#[derive(Debug, PartialEq, Eq)]
pub enum Answer<T> {
    Found(T),
    Impossible,
    Unknown,
}

pub struct Z3 {
    program: PathBuf,
    process: Option<Process>,
    /// The arithmetic that the process has been set up with.
    arithmetic: u8,
    pub failures: u32,
}

/// A thread does the talking, since a write can block as well as a read.
struct Process {
    child: Arc<Mutex<Child>>,
    _unfinished: Unfinished,
    questions: Sender<String>,
    answers: Receiver<String>,
}

impl Drop for Process {
    fn drop(&mut self) {
        end(&self.child);
    }
}

fn end(child: &Mutex<Child>) {
    let mut child = child.lock().unwrap_or_else(PoisonError::into_inner);
    _ = child.kill();
    _ = child.wait();
}

impl Z3 {
    /// `None` unless the program runs and can solve a trivial query.
    pub fn start(program: PathBuf) -> Option<Self> {
        let mut z3 = Self { program, process: None, arithmetic: 0, failures: 0 };
        let answer = z3.solve("(declare-const v Int)(assert (= v 7))", "v");
        (answer == Answer::Found(vec![7])).then_some(z3)
    }

    fn spawn(&self) -> Option<Process> {
        let mut command = Command::new(&self.program);
        command.args(["-in", LIFETIME]).stderr(Stdio::null());
        let (questions, asked) = channel::<String>();
        let (answered, answers) = channel();
        let ((child, input, output), _unfinished) = Unfinished::start(|| {
            let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
            let (input, output) = (child.stdin.take(), child.stdout.take());
            let child = Arc::new(Mutex::new(child));
            Ok(((Arc::clone(&child), input, output), move || end(&child)))
        })
        .ok()?;
        let process = Process { child, _unfinished, questions, answers };
        let (mut input, mut output) = (input?, BufReader::new(output?).lines());
        let talk = move || -> io::Result<()> {
            for question in asked {
                input.write_all(format!("{question}\n(echo \"{END}\")\n").as_bytes())?;
                let mut answer = String::new();
                loop {
                    let line = output.next().ok_or(io::ErrorKind::UnexpectedEof)??;
                    if line.contains(END) {
                        break;
                    }
                    answer += &line;
                }
                _ = answered.send(answer);
            }
            Ok(())
        };
        std::thread::Builder::new().spawn(talk).ok().map(|_| process)
    }

    fn ask(&mut self, question: String) -> Option<String> {
        if self.process.is_none() {
            self.process = self.spawn();
        }
        let process = self.process.as_ref()?;
        process.questions.send(question).ok()?;
        process.answers.recv_timeout(PATIENCE).ok()
    }

    /// The values of `names`, which blanks separate, under the declarations and assertions of `problem`.
    pub fn solve(&mut self, problem: &str, names: &str) -> Answer<Vec<i128>> {
        if self.failures >= MOST_FAILURES {
            return Answer::Unknown;
        }
        self.try_solve(problem, names).unwrap_or_else(|| {
            (self.process, self.failures) = (None, self.failures + 1);
            Answer::Unknown
        })
    }

    fn try_solve(&mut self, problem: &str, names: &str) -> Option<Answer<Vec<i128>>> {
        // The limit is lifted again, since Z3 would also hold the next `push` and `assert` to it.
        let check =
            format!("(set-option :rlimit {STEPS_PER_QUERY})(check-sat)(set-option :rlimit 0)");
        let arithmetic = if names.split_whitespace().count() > FEW_VARIABLES { 2 } else { 6 };
        let is_set_up = std::mem::replace(&mut self.arithmetic, arithmetic) == arithmetic;
        let forget = match is_set_up && self.process.is_some() {
            true => "(pop)".into(),
            false => format!("(reset)(set-option :smt.arith.solver {arithmetic})"),
        };
        Some(match self.ask(format!("{forget}(push){problem}{check}"))?.trim() {
            "unsat" => Answer::Impossible,
            "unknown" => Answer::Unknown,
            "sat" => {
                let values = numbers_in(&self.ask(format!("(get-value ({names}))"))?);
                (values.len() == names.split_whitespace().count())
                    .then_some(Answer::Found(values))?
            }
            _ => return None,
        })
    }
}

/// The numbers of `((a 1) (b (- 2)))`.
fn numbers_in(answer: &str) -> Vec<i128> {
    let words: Vec<_> = answer.split(['(', ')', ' ']).filter(|word| !word.is_empty()).collect();
    let signed =
        |pair: &[&str]| Some(pair[1].parse::<i128>().ok()? * if pair[0] == "-" { -1 } else { 1 });
    words.windows(2).filter_map(signed).collect()
}
