//! What the example's programs do on z/OS, worked out from their source. Each transaction or job has a module.

pub mod cards;
pub mod inquiry;
pub mod interest;
pub mod payments;

use crate::{recording, text_recording};

/// The files of `tests/generator/recordings`, by name.
pub fn recordings() -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("inquiry.plbck", recording([inquiry::known_customer(), inquiry::unknown_customer()])),
        (
            "menu.plbck",
            recording([inquiry::first_screen(), inquiry::nothing_typed(), inquiry::sign_off()]),
        ),
        ("cards.plbck", recording([cards::active_card()])),
        ("interest.txt", text_recording([interest::february()])),
        ("payments.txt", text_recording([payments::one_payment()])),
    ]
}
