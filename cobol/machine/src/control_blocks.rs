//! The z/OS control blocks that programs walk from address zero to learn their job's name: PSA, TCB and TIOT.
//!
//! They lie in low storage, which cannot be written, so they are laid out once for all tests, but for the DD names.

use std::ops::Range;

use zreplay_data::CodePage;
use zreplay_ir::File;

/// PSATNEW and PSATOLD, which both point to the running task.
const PSA_TASKS: [usize; 2] = [0x218, 0x21C];
/// Beyond the reach of a null DFHCOMMAREA.
const TCB: u32 = 0xF000;
const TCB_TIOT: usize = 12;
const TIOT: u32 = 0xF800;
/// The job, the step and the procedure's step.
const NAMES: &str = "ZREPLAY STEP1           ";
/// Its length, three flags, the DD name, five more bytes, and the address of the device's UCB.
const ENTRY_LEN: usize = 20;
const ENTRY_NAME: Range<usize> = 4..12;
const ENTRY_UCB: Range<usize> = 17..20;
const UCB: u32 = 0xF400;
const FIRST_ENTRY: usize = TIOT as usize + NAMES.len();
/// A fullword of zeros follows the last.
const MOST_ENTRIES: usize = 100;

/// The step has SYSOUT, which is spooled and so has no device, and then the files of the programs loaded so far.
pub(crate) fn add_files(storage: &mut [u8], files: &[File]) {
    let files = files.iter().map(|file| (file.dd.as_str(), UCB));
    for (name, ucb) in [("SYSOUT", 0)].into_iter().chain(files) {
        let name = CodePage::default().encode(&format!("{name:8.8}")).unwrap_or_default();
        let mut entries = storage[FIRST_ENTRY..].chunks_mut(ENTRY_LEN).take(MOST_ENTRIES);
        let entry = entries.find(|entry| entry[0] == 0 || entry[ENTRY_NAME] == name);
        if let Some(entry) = entry.filter(|entry| entry[0] == 0 && name.len() == ENTRY_NAME.len()) {
            entry[0] = ENTRY_LEN as u8;
            entry[ENTRY_NAME].copy_from_slice(&name);
            entry[ENTRY_UCB].copy_from_slice(&ucb.to_be_bytes()[1..]);
        }
    }
}

pub(crate) fn forget_files(storage: &mut [u8]) {
    let entries = storage[FIRST_ENTRY..].chunks_mut(ENTRY_LEN);
    entries.take_while(|entry| entry[0] != 0).for_each(|entry| entry.fill(0));
}

pub(crate) fn lay_out(storage: &mut [u8]) {
    let mut put = |at: usize, bytes: &[u8]| storage[at..][..bytes.len()].copy_from_slice(bytes);
    PSA_TASKS.into_iter().for_each(|at| put(at, &TCB.to_be_bytes()));
    put(TCB as usize + TCB_TIOT, &TIOT.to_be_bytes());
    put(TIOT as usize, &CodePage::default().encode(NAMES).unwrap_or_default());
}
