//! The batch step INTEREST.

use zreplay_calls::file::{qsam, vsam};

use crate::*;

/// Amounts are in cents, and the rate in hundredths of a percent.
fn account(number: u64, kind: &str, balance: i64, rate: i64, interest: i64) -> [Step; 3] {
    [
        file(&qsam::READ, "ACCOUNTS", "00").reads(group([
            zoned(number, 8),
            text(kind, 4),
            packed(balance, 9, 2),
        ])),
        file(&vsam::READ, "RATES", "00")
            .input("KEY", text(kind, 4))
            .reads(group([text(kind, 4), packed(rate, 5, 2)])),
        file(&qsam::WRITE, "POSTINGS", "00")
            .writes(group([zoned(number, 8), packed(interest, 9, 2)])),
    ]
}

/// 1,200.00 at 3% for 29 days of 360 is 2.90, and 500.00 at 0.5% is 0.2014.
pub fn february() -> Script {
    let start = [
        call("DAYCOUNT", [text("202402", 6), halfword(0)], [text("202402", 6), halfword(29)]),
        file(&qsam::OPEN, "ACCOUNTS", "00").option("INPUT"),
        file(&vsam::OPEN, "RATES", "00").option("INPUT"),
        file(&qsam::OPEN, "POSTINGS", "00").option("OUTPUT"),
    ];
    let accounts =
        [account(1001, "SAVE", 120_000, 300, 290), account(1002, "CURR", 50_000, 50, 20)];
    let end = [
        file(&qsam::READ, "ACCOUNTS", "10"),
        file(&qsam::CLOSE, "ACCOUNTS", "00"),
        file(&vsam::CLOSE, "RATES", "00"),
        file(&qsam::CLOSE, "POSTINGS", "00"),
    ];
    job_step("INTEREST", start.into_iter().chain(accounts.into_iter().flatten()).chain(end), 0)
}
