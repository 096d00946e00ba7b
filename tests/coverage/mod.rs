//! Coverage, `--partition` and `merge`. Every count is worked out from the COBOL.

mod collecting;
mod counts;
mod parts;

use crate::support::{Project, Run};

impl Project {
    fn cover(&self, more: &[&str]) -> Run {
        self.zreplay(&[&["test", "--lcov", "c.info"], more].concat())
    }

    /// What `c.info` says of each line of a file: its hits, and then those of its branches.
    fn hits(&self, file: &str) -> Vec<String> {
        let (mut lines, lcov) =
            (vec![String::new(); self.read(file).lines().count()], self.read("c.info"));
        let mut records =
            lcov.split("end_of_record").filter(|it| it.contains(&format!("{file}\n")));
        let record = records.next().expect("the file has a record");
        assert!(records.next().is_none(), "{lcov}");
        for kind in ["DA:", "FNDA:", "BRDA:"] {
            for rest in record.lines().filter_map(|line| line.strip_prefix(kind)) {
                let ((first, _), (_, last)) =
                    (rest.split_once(',').unwrap(), rest.rsplit_once(',').unwrap());
                let (line, hits) = match kind {
                    "FNDA:" => {
                        let place = record.lines().find_map(|it| {
                            it.strip_prefix("FN:")?.strip_suffix(&format!(",{last}"))
                        });
                        (place.unwrap(), first)
                    }
                    _ => (first, last),
                };
                let line = &mut lines[line.parse::<usize>().unwrap() - 1];
                *line = format!("{line} {hits}").trim_start().into();
            }
        }
        lines
    }

    fn hits_at(&self, file: &str, text: &str) -> String {
        self.hits(file).swap_remove(crate::support::line_of(&self.read(file), text) - 1)
    }
}
