//! Items that are read, though nothing anywhere gives a value to any of their bytes.

use rustc_hash::FxHashSet;
use zreplay_calls::cics;
use zreplay_config::FindingKind;
use zreplay_ir::{Op, Usage};

use super::Finding;
use crate::Survey;
use crate::bytes::{self, Bytes};

pub fn find(survey: &Survey) -> Vec<Finding> {
    let Survey { module, accesses, constants, control, .. } = survey;
    let records = module.files.iter().flat_map(|file| &file.records);
    let records: Bytes = records.map(|record| bytes::of_item(module, *record)).collect();
    // These take an area for its address, or as a name that any contents will do for.
    let needs_no_value = |at: usize| {
        matches!(module.code[at].op, Op::Call(site)
            if [&cics::ENQ, &cics::DEQ].contains(&module.sites[site.index()].command))
    };
    let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
    for read in accesses.all.iter().filter(|it| it.usage == Usage::Read && control.reaches(it.at)) {
        let Some(item) = read.place.item else { continue };
        let own = bytes::of_item(module, item);
        let span = own.start..own.end.max(read.reach.end);
        let is_unset = accesses.is_private(module, read.place, &span)
            && !constants.has_value(&span)
            && !constants.is_written(&span)
            && !records.overlaps(&span);
        if is_unset && !needs_no_value(read.at) && seen.insert(item) {
            let name = module.layout.name(item);
            let message = format!("{name} is read, but it has no VALUE and nothing sets it");
            found.push(survey.finding(FindingKind::NeverSet, read.at, message));
        }
    }
    found
}
