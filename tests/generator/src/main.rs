//! Rewrites the files in `tests/generator/recordings`.

use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("recordings");
    for (name, bytes) in zreplay_generator::application::recordings() {
        fs::write(folder.join(name), bytes)?;
        println!("wrote {}", folder.join(name).display());
    }
    Ok(())
}
