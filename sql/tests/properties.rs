//! Random values, against Db2's rules written out directly.

use zreplay_data::CodePage;
use zreplay_sql::{Database, Place, Session, Type, Value};

fn value(session: &mut Session, text: &str, inputs: &[(Type, Value)]) -> Value {
    session.execute(text, "", inputs.to_vec()).unwrap().rows[0].remove(0).1
}

fn agrees_with_the_rules(place: Place) {
    let mut session = Database::open(place, &[], CodePage::default()).unwrap().session();
    let mut random = fastrand::Rng::with_seed(6);
    for _ in 0..200 {
        let (a, b) = (random.i128(-9_999_999..=9_999_999), random.i128(1..=99_999));
        let inputs =
            [(Type::Decimal(7, 2), Value::Number(a)), (Type::Decimal(5, 3), Value::Number(b))];
        // The quotient's scale is 15 - (7 - 2 + 3).
        for (operator, exact) in
            [("+", a * 10 + b), ("-", a * 10 - b), ("*", a * b), ("/", a * 100_000_000 / b)]
        {
            assert_eq!(
                value(&mut session, &format!("VALUES ? {operator} ?"), &inputs),
                Value::Number(exact)
            );
        }

        let mut text = || {
            (0..random.usize(..4))
                .map(|_| [0x00, 0x40, 0x81, 0xF0, 0xFF][random.usize(..5)])
                .collect::<Vec<u8>>()
        };
        let (a, b) = (text(), text());
        let padded = |text: &[u8]| [text, &[0x40; 3][text.len()..]].concat();
        let order = padded(&a).cmp(&padded(&b)) as i128;
        let pair = [(Type::Varchar(3), Value::Text(a)), (Type::Varchar(5), Value::Text(b))];
        let compare = "VALUES CASE WHEN ? < ? THEN -1 WHEN ? = ? THEN 0 ELSE 1 END";
        assert_eq!(
            value(&mut session, compare, &[pair.clone(), pair].concat()),
            Value::Number(order)
        );
    }
}

#[test]
fn sqlite_agrees_with_the_rules() {
    agrees_with_the_rules(Place::Memory);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgresql_agrees_with_the_rules() {
    let url = std::env::var("ZREPLAY_TEST_DATABASE").expect("run this under .ci/with-postgres");
    agrees_with_the_rules(Place::Postgres(&url));
}
