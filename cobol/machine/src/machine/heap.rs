//! The storage that ALLOCATE gives. It lasts until FREE, or until its run unit ends.

use std::collections::BTreeMap;

use zreplay_data::digits::word;

use crate::memory::{Area, Memory};

#[derive(Default)]
pub(super) struct Heap {
    /// Lengths, by the depth of the run unit and by address.
    blocks: BTreeMap<(usize, u32), u32>,
}

impl Heap {
    /// Sets the pointer, to null if there is no room or nothing is asked for.
    pub fn allocate(
        &mut self,
        memory: &mut Memory,
        depth: usize,
        len: i64,
        pointer: Area,
    ) -> Option<Area> {
        let area =
            u32::try_from(len).ok().filter(|&len| len > 0).and_then(|len| memory.allocate(len));
        self.blocks.extend(area.map(|area| ((depth, area.address), area.len)));
        memory.bytes[pointer.range()]
            .copy_from_slice(&area.unwrap_or_default().address.to_be_bytes());
        area
    }

    /// A pointer to anything but the start of a block is left as it is.
    pub fn free(&mut self, memory: &mut Memory, depth: usize, pointer: Area) {
        let address = word(&memory.bytes[pointer.range()]) as u32;
        if let Some(len) = self.blocks.remove(&(depth, address)) {
            memory.free(Area { address, len });
            memory.bytes[pointer.range()].fill(0);
        }
    }

    pub fn end_run_unit(&mut self, memory: &mut Memory, depth: usize) {
        while let Some(block) = self.blocks.last_entry().filter(|block| block.key().0 >= depth) {
            let ((_, address), len) = block.remove_entry();
            memory.free(Area { address, len });
        }
    }
}
