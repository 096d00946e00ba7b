//! Transaction CUST: CUSTMENU, CUSTINQ and AUDITLOG.

use crate::*;

/// Ada Lovelace has 1,250.00 in one account, and is 75.25 overdrawn on the other.
pub fn known_customer() -> Script {
    let name = [text("Lovelace", 16), text("Ada", 12)];
    let current = [text("CUR00042", 8), packed(125_000, 9, 2)];
    let loan = [text("LON00042", 8), packed(-7525, 9, 2)];
    let calls = [
        select([customer_id(42)], name.clone()),
        open(1, [customer_id(42)]),
        fetch(1, current.clone()),
        fetch(1, loan.clone()),
        fetch(1, loan.clone()).sqlcode(100),
        close(1),
        log("FOUND", 42),
    ];
    let answer = commarea(42, 0, name, 117_475, &[current, loan]);
    let screen = [
        field(text("000042", 6)),
        field(text("Ada Lovelace", 30)),
        field(text(" 2", 2)),
        field(text("      1,174.75 ", 15)),
        field(nulls(40)),
    ];
    inquiry(42, calls, answer, map(screen))
}

pub fn unknown_customer() -> Script {
    let calls = [select([customer_id(7)], no_name()).sqlcode(100), log("MISSING", 7)];
    let screen = bare_screen(field(text("000007", 6)), text("No such customer", 40));
    inquiry(7, calls, commarea(7, 1, no_name(), 0, &[]), screen)
}

pub fn first_screen() -> Script {
    let steps = [send(prompt()), cics_return(None).next_task("CUST", session(0))];
    cics_task("CUSTMENU", None, steps).transaction("CUST")
}

pub fn nothing_typed() -> Script {
    let rest = [send(prompt()), cics_return(Some(session(0))).next_task("CUST", session(0))];
    reply(empty_receive(), rest)
}

/// The key takes precedence over the MAPFAIL.
pub fn sign_off() -> Script {
    let rest = [send_text(text("Customer inquiry ended", 22)), cics_return(Some(session(0)))];
    reply(empty_receive(), rest).key("PF3")
}

/// A task in which the user types a number. `calls` are those that CUSTINQ makes after the audit.
fn inquiry(
    customer: u64,
    calls: impl IntoIterator<Item = Step>,
    answer: Value,
    screen: Value,
) -> Script {
    let typed = bare_screen(group([halfword(6), nulls(1), zoned(customer, 6)]), nulls(40));
    let audit =
        |status| group([text("INQUIRE", 8), zoned(customer, 6), text("T001", 4), text(status, 2)]);
    let audit_record = group([text("T001 INQUIRE ", 13), zoned(customer, 6)]);
    let audited = link("AUDITLOG", audit(""), [write_td("AUDT", audit_record)], audit("OK"));
    let request = commarea(customer, 0, no_name(), 0, &[]);
    let rest = [
        link("CUSTINQ", request, [audited].into_iter().chain(calls), answer),
        send(screen),
        cics_return(Some(session(0))).next_task("CUST", session(customer)),
    ];
    reply(receive_map("CUSTMAP", "CUSTSET", typed), rest)
}

/// A task that answers the first screen.
fn reply(receive: Step, rest: impl IntoIterator<Item = Step>) -> Script {
    let start = [handle_aid(["CLEAR", "PF3"]), handle_condition(["MAPFAIL"]), receive];
    cics_task("CUSTMENU", Some(session(0)), start.into_iter().chain(rest)).transaction("CUST")
}

fn empty_receive() -> Step {
    receive_map("CUSTMAP", "CUSTSET", bare_screen(field(nulls(6)), nulls(40))).condition("MAPFAIL")
}

fn send(screen: Value) -> Step {
    send_map("CUSTMAP", "CUSTSET", screen).option("ERASE")
}

fn log(outcome: &str, customer: u64) -> Step {
    write_td("CLOG", group([text(outcome, 8), zoned(customer, 6)])).option("RESP")
}

fn session(last_customer: u64) -> Value {
    zoned(last_customer, 6)
}

fn customer_id(customer: i64) -> Value {
    packed(customer, 9, 0)
}

fn no_name() -> [Value; 2] {
    [text("", 16), text("", 12)]
}

/// CUSTCOMM. Accounts beyond those given are as INITIALIZE leaves them.
fn commarea(
    customer: u64,
    return_code: u64,
    name: [Value; 2],
    total: i64,
    accounts: &[[Value; 2]],
) -> Value {
    let unused = std::iter::repeat([text("", 8), packed(0, 9, 2)]);
    group([
        zoned(customer, 6),
        zoned(return_code, 2),
        group(name),
        packed(total, 11, 2),
        halfword(accounts.len() as i16),
        group(accounts.iter().cloned().chain(unused).take(5).flatten()),
    ])
}

/// CUSTMAP: the TIOA prefix, then CUSTNO, CUSTNM, ACCTS, BALANCE and MSG.
fn map(fields: [Value; 5]) -> Value {
    group([nulls(12), group(fields)])
}

/// A map's field with no length or attribute.
fn field(data: Value) -> Value {
    group([nulls(3), data])
}

fn bare_screen(customer_field: Value, message: Value) -> Value {
    map([customer_field, field(nulls(30)), field(nulls(2)), field(nulls(15)), field(message)])
}

fn prompt() -> Value {
    bare_screen(field(nulls(6)), text("Type a customer number", 40))
}
