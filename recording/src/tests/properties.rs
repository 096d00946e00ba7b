//! Any task survives both of our forms, and no damage to any form causes a panic.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use zreplay_calls::ArgKey;
use zreplay_data::CodePage;

use super::{VERSION_1, VERSION_1_TEXT, json, load, text, zrec};
use crate::{Header, Task, TaskBuilder, TaskKind, vocabulary};

const NAME: &str = "|P|Q|[a-zA-Z\"#=*\\\\ \n\té€]{1,6}";
const WORDS: &[&str] = &["EIB", "FROM", "NOTFND", "PF3", "NO-ADVANCING", "RETURN-CODE"];

#[derive(Clone, Debug)]
enum Step {
    Call(&'static zreplay_calls::Command, [String; 4], bool, u32, u16),
    Option(&'static str),
    Argument(bool, ArgKey, Vec<u8>, Option<(u16, u16)>, Vec<Index>),
    End(bool),
}

fn step() -> impl Strategy<Value = Step> {
    let command = prop_oneof![
        select(vocabulary::commands().collect::<Vec<_>>()),
        Just(&zreplay_calls::program::CALL)
    ];
    let key = prop_oneof![
        select(WORDS).prop_map(ArgKey::Named),
        (1..=u16::MAX).prop_map(ArgKey::Position),
        (1..9u16).prop_map(ArgKey::Indicator)
    ];
    let run =
        (any::<u8>(), select(&[1, 1, 1, 2, 7, 8, 200][..])).prop_map(|(byte, len)| vec![byte; len]);
    let bytes = vec(run, 0..30).prop_map(|runs| runs.concat());
    prop_oneof![
        (command, [NAME; 4], any::<(bool, u32, u16)>())
            .prop_map(|(a, b, (c, d, e))| Step::Call(a, b, c, d, e)),
        select(WORDS).prop_map(Step::Option),
        (any::<bool>(), key, bytes, any::<Option<(u16, u16)>>(), vec(any::<Index>(), 0..3))
            .prop_map(|(a, b, c, d, e)| Step::Argument(a, b, c, d, e)),
        any::<bool>().prop_map(Step::End),
    ]
}

fn apply(builder: &mut TaskBuilder, step: Step) {
    match step {
        Step::Call(command, [module, program, resource, sql], is_named, line, handle) => {
            builder.open_call(command, module.into(), program.into(), is_named);
            builder.resource(&resource).sql_text(&sql).line(line).handle(handle);
        }
        Step::Option(option) => _ = builder.option(option),
        Step::Argument(is_input, key, bytes, sql, unset) => {
            _ = if is_input { builder.input(key, &bytes) } else { builder.output(key, &bytes) };
            sql.into_iter().for_each(|(sqltype, sqllen)| _ = builder.sql_type(sqltype, sqllen));
            for start in unset.iter().filter(|_| !bytes.is_empty()) {
                builder.never_set(start.index(bytes.len()) as u32..bytes.len() as u32);
            }
        }
        Step::End(answered) => {
            builder.current().answered = answered;
            if builder.open.len() > 1 {
                builder.leave();
            }
        }
    }
}

prop_compose! {
    fn task()(
        kind in select(&[TaskKind::Cics, TaskKind::Batch, TaskKind::Ims][..]),
        names in [NAME; 4],
        (number, complete, abended, clock) in any::<(u32, bool, bool, Option<i64>)>(),
        steps in vec(step(), 0..16),
    ) -> Task {
        let mut builder = TaskBuilder::new(kind);
        builder.identity(number, &names[0], &names[1]).enter(&names[2]);
        if abended {
            builder.abend(&names[3]);
        }
        // Twice, since a reader takes a short cut through calls that repeat.
        steps.iter().chain(&steps).for_each(|step| apply(&mut builder, step.clone()));
        let clock = clock.map(|it| jiff::civil::date(2000, 1, 1).at(0, 0, 0, 0) + jiff::SignedDuration::from_nanos(it));
        Task { complete, clock, ..builder.finish() }
    }
}

/// All that can be asked of a task, with no help from either writer.
fn facts(task: &Task) -> String {
    let Task { kind, number, transaction, terminal, clock, complete, abended, abend_code, .. } =
        task;
    let side = |args: &[crate::Arg]| -> Vec<_> {
        args.iter()
            .map(|it| format!("{:?}", (it.key, it.sql, task.bytes(it), task.unset(it))))
            .collect()
    };
    let calls = task.calls.iter().map(|it| {
        let place = (&it.module, &it.program, it.has_entry_name, &it.resource, it.line, it.handle);
        let sides = (side(task.inputs(it)), side(task.outputs(it)));
        (
            std::ptr::from_ref(it.command),
            place,
            it.answered,
            it.end,
            task.options(it),
            task.sql_text(it),
            sides,
        )
    });
    format!(
        "{:?}",
        (
            kind,
            number,
            transaction,
            terminal,
            clock,
            complete,
            abended,
            abend_code,
            calls.collect::<Vec<_>>()
        )
    )
}

/// Gives the first frame's body a right checksum again, so that damage reaches the decoder.
fn reseal(file: &mut [u8]) {
    let word = |at: usize| u32::from_le_bytes(*VERSION_1[at..].first_chunk().unwrap()) as usize;
    let body = 38 + word(18)..38 + word(18) + word(22);
    for (covered, at) in [(38..body.start, 26), (body, 30), (18..34, 34)] {
        let checksum = crc32fast::hash(&file[covered]);
        file[at..at + 4].copy_from_slice(&checksum.to_le_bytes());
    }
}

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Default::default()
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn zrec_to_text_and_back_loses_nothing(
        tasks in vec(task(), 1..3),
        codepage in select(CodePage::all().collect::<Vec<_>>()),
        captured in proptest::option::of(proptest::sample::subsequence(vocabulary::FAMILIES.map(|it| it.0).to_vec(), 0..=8)),
    ) {
        let original = (Header { codepage, captured }, tasks);
        let binary = zrec(&original);
        let written = text(&load(&binary).unwrap());
        let back = load(written.as_bytes()).unwrap();
        prop_assert_eq!(&back.0, &original.0);
        prop_assert!(back.1.iter().map(facts).eq(original.1.iter().map(facts)), "{}", written);
        prop_assert_eq!(zrec(&back), binary);
    }

    #[test]
    fn spooling_changes_no_byte(task in task(), buffer_len in 0..20usize) {
        let (header, mut file) = (Header { codepage: CodePage::default(), captured: None }, Vec::new());
        let mut encoder = crate::Encoder::new();
        encoder.spool_in(std::env::temp_dir().into(), buffer_len);
        let frame = crate::zrec::encode(&task, encoder).unwrap();
        crate::ZrecWriter::new(&mut file, &header).unwrap().append_frame(&frame).unwrap();
        prop_assert_eq!(file, zrec(&(header, vec![task])));
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn a_damaged_file_is_an_error_or_a_small_sound_recording(
        format in 0..4usize,
        changes in vec((any::<Index>(), prop_oneof![any::<u8>(), Just(0xFF), Just(b'9')]), 0..4),
        cut in proptest::option::weighted(0.2, any::<Index>()),
    ) {
        let mut file = [VERSION_1, VERSION_1_TEXT.as_bytes(), &json::zdata(), json::TEST4Z.as_bytes()][format].to_vec();
        let len = file.len();
        changes.iter().for_each(|(at, byte)| file[at.index(len)] = *byte);
        if format == 0 {
            reseal(&mut file);
        }
        file.truncate(cut.map_or(len, |cut| cut.index(len)));
        if let Ok(read) = load(&file) {
            prop_assert!(read.1.iter().all(|task| task.data.capacity() < 100 * len));
            prop_assert!(load(&zrec(&read)).unwrap().1.iter().map(facts).eq(read.1.iter().map(facts)));
        }
    }
}
