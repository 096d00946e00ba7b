//! Reads the files that are held whole, other than source, up to one limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const LARGEST_FILE: u64 = 256 << 20;

pub fn read_whole(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe has no length, so what is read is measured too.
    if file.metadata()?.len() > LARGEST_FILE
        || file.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE
    {
        let problem = format!("it is larger than the limit of {} MiB", LARGEST_FILE >> 20);
        return Err(io::Error::other(problem));
    }
    Ok(bytes)
}

pub fn read_whole_text(path: &Path) -> io::Result<String> {
    String::from_utf8(read_whole(path)?).map_err(|_| io::Error::other("the text is not UTF-8"))
}
