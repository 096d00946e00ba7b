//! A region for one test: the configured one as it is first loaded, with the test's own rows and records.

use std::fs;
use std::path::PathBuf;

use zreplay_config::Config;
use zreplay_config::region::Messages;
use zreplay_runtime::{Contents, Holder, ScratchFolder, Seed, Tasks};

use crate::csd::Csd;
use crate::{Allocation, Format, Region};

/// It keeps no state and uses the embedded database, so that no test sees another's work, or harms anyone's.
pub fn scratch(config: &Config, seeds: &[Seed]) -> Result<Tasks, String> {
    let cannot_write = |error| format!("cannot write a test's own data: {error}");
    let mut config = config.clone();
    let settings = &mut config.region;
    (settings.state, settings.database) = (None, None);
    let (csd, mut allocations) = (Csd::read(&settings.csd)?, Vec::<Allocation>::new());
    let folder = ScratchFolder::new().map_err(cannot_write)?;
    for (number, seed) in (1..).zip(seeds) {
        let own = |name: &str| folder.path().join(format!("{number}-{name}"));
        let write = |path: PathBuf, lines: &[String], end: &str| {
            let text: String = lines.iter().flat_map(|line| [line, end]).collect();
            fs::write(&path, text).map(|()| path).map_err(cannot_write)
        };
        let path = match (&seed.contents, &seed.holder) {
            (Contents::File(path), _) => path.clone(),
            (Contents::Lines(lines), Holder::Database) => write(own("REGION.sql"), lines, "\n;\n")?,
            (Contents::Lines(lines), _) => write(own("RECORDS.txt"), lines, "\n")?,
        };
        let name = match &seed.holder {
            Holder::File(name) => name,
            Holder::Database => {
                settings.sql.push(path);
                continue;
            }
            Holder::Queue(queue) => {
                let queues = &settings.queues;
                if !queues.is_empty() && queues.iter().all(|it| it.name != *queue) {
                    return Err(format!("the region has no <queue> named {queue}"));
                }
                let earlier = settings.messages.extract_if(.., |it| it.queue == *queue).last();
                let record_length = earlier.and_then(|it| it.record_length);
                let queue = queue.clone();
                settings.messages.push(Messages { queue, load: path, format: None, record_length });
                continue;
            }
        };
        let is_empty = matches!(&seed.contents, Contents::Lines(lines) if lines.is_empty());
        if let Some((index, _)) = crate::find_data_set(&settings.data_sets, &csd, name) {
            let data_set = &mut settings.data_sets[index];
            (data_set.load, data_set.format) = ((!is_empty).then_some(path), None);
            continue;
        }
        // The program may write to it, and an empty file must be able to take any bytes.
        let (copy, format) = (own("copy"), Format::of(&path, None)?.filter(|_| !is_empty));
        let copied = fs::File::open(&path)
            .and_then(|mut from| std::io::copy(&mut from, &mut fs::File::create(&copy)?));
        copied.map_err(|error| format!("{}: {error}", path.display()))?;
        allocations.retain(|earlier| earlier.name != *name);
        allocations.push(Allocation { name: name.clone(), path: copy, format });
    }
    let region = Region::open(&config, |_| {})?;
    Ok(Box::new(move || {
        let _kept = &folder;
        Ok(Box::new(region.task(&allocations)?))
    }))
}
