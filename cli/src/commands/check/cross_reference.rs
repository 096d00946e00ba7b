//! The cross-reference of fields, as text.

use std::collections::BTreeMap;
use std::io::{self, Write};

use zreplay_analysis::Field;
use zreplay_ir::Usage;

pub fn write(out: &mut impl Write, fields: &[Field]) -> io::Result<()> {
    for field in fields {
        writeln!(out, "{} in {}\n  declared   {}", field.name, field.program, field.declared)?;
        let mut rows = BTreeMap::<_, Vec<_>>::new();
        for mention in &field.mentions {
            let usage = match mention.usage {
                Usage::Set | Usage::MaySet => (0, "set"),
                Usage::Read => (1, "read"),
                Usage::Address => (2, "addressed"),
            };
            rows.entry((usage, &mention.through)).or_default().push(&mention.spot);
        }
        for (((_, usage), through), spots) in rows {
            let through = through.as_ref().map(|it| format!(" through {it}")).unwrap_or_default();
            writeln!(out, "  {usage:<10} {}{through}", super::lines(spots))?;
        }
    }
    Ok(())
}
