//! The IMS transaction CARDSTOP.

use zreplay_calls::dli;

use crate::*;

pub fn active_card() -> Script {
    let message = |words, len| group([halfword(len as i16 + 4), halfword(0), text(words, len)]);
    let steps = [
        message_call(&dli::GU, "").output("IOAREA", message("CARDSTOP 40001234", 17)),
        database_call(&dli::GHU, 2, "CARD", "")
            .input("SSA1", text("CARD    (CARDNUM EQ40001234)", 28))
            .output("IOAREA", text("40001234A", 9)),
        database_call(&dli::REPL, 2, "CARD", "").input("IOAREA", text("40001234S", 9)),
        message_call(&dli::ISRT, "").input("IOAREA", message("STOPPED", 20)),
        message_call(&dli::GU, "QC"),
    ];
    ims_transaction("CARDSTOP", steps).transaction("CARD")
}
