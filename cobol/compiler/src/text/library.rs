//! Finds members by name, and keeps each folder's listing and each member's text words.
//!
//! The search order is the configured copybooks, the configured maps, the program's own folder, and our own members.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use rustc_hash::FxHashMap;
use zreplay_data::CodePage;

use super::{Token, bms, built_in, lex, read};
use crate::diagnostic::{Diagnostics, Problem, suggestion};
use crate::word::Words;

/// What a member's file name may end in, best first.
const EXTENSIONS: [&str; 12] =
    ["CPY", "COPY", "CPB", "DCL", "DCLGEN", "INC", "", "BMS", "CBL", "COB", "COBOL", "TXT"];

pub struct Member {
    pub path: PathBuf,
    pub text: String,
    pub tokens: Vec<Token>,
    pub problems: Vec<Problem>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Origin {
    Copybook(PathBuf),
    Map(PathBuf),
    BuiltIn(String),
}

/// Files by their upper-case names, with and without extension, best first.
#[derive(Default)]
struct Listing(FxHashMap<String, Vec<Origin>>);

pub struct Library {
    pub ebcdic: Option<CodePage>,
    configured: Listing,
    own_folders: FxHashMap<PathBuf, Listing>,
    /// By origin, and by whether debugging lines count.
    members: FxHashMap<(Origin, bool), Arc<Member>>,
}

impl Library {
    pub fn new(
        copybooks: &[PathBuf],
        maps: &[PathBuf],
        ebcdic: Option<CodePage>,
    ) -> Result<Self, Diagnostics> {
        let mut configured = Listing::default();
        let mut errors = Vec::new();
        for (path, is_map) in
            copybooks.iter().map(|path| (path, false)).chain(maps.iter().map(|path| (path, true)))
        {
            if path.is_file() {
                configured.add_file(path.clone(), is_map);
            } else if let Err(error) = configured.add_folder(path) {
                errors.extend(Diagnostics::about(path, format!("cannot be read: {error}")).0);
            }
        }
        if !errors.is_empty() {
            return Err(Diagnostics(errors));
        }
        Ok(Library {
            ebcdic,
            configured,
            own_folders: FxHashMap::default(),
            members: FxHashMap::default(),
        })
    }

    /// `name` is upper case. A `library` prefers the folder of that name.
    pub fn member(
        &mut self,
        name: &str,
        library: Option<&str>,
        program: &Path,
        debugging: bool,
        words: &mut Words,
    ) -> Result<Arc<Member>, String> {
        let key = (self.find(name, library, program)?, debugging);
        if let Some(member) = self.members.get(&key) {
            return Ok(member.clone());
        }
        let load = |path: &Path| {
            read(path, self.ebcdic)
                .map_err(|error| format!("{} cannot be read: {error}", path.display()))
        };
        let (path, text) = match &key.0 {
            Origin::Copybook(path) | Origin::Map(path) => (path.clone(), load(path)?),
            Origin::BuiltIn(text) => (format!("<built-in {name}>").into(), text.clone()),
        };
        let (tokens, problems) = match key.0 {
            Origin::Map(_) => bms::symbolic_maps(&text, words),
            _ => {
                let lexed = lex(&text, words, debugging);
                (lexed.tokens, lexed.problems)
            }
        };
        let member = Arc::new(Member { path, text, tokens, problems });
        self.members.insert(key, member.clone());
        Ok(member)
    }

    fn find(
        &mut self,
        name: &str,
        library: Option<&str>,
        program: &Path,
    ) -> Result<Origin, String> {
        let folder = program.parent().unwrap_or(Path::new(""));
        let own = self.own_folders.entry(folder.into()).or_insert_with(|| {
            let mut listing = Listing::default();
            // Text that was not read from a file has no folder.
            listing.add_folder(folder).map(|()| listing).unwrap_or_default()
        });
        let listings = [&self.configured, &*own];
        let mut found = listings.iter().flat_map(|listing| listing.0.get(name)).flatten().filter(|origin| {
            !matches!(origin, Origin::Copybook(path) if path.file_name() == program.file_name() && same_file(path, program))
        });
        let in_library = |origin: &&Origin| match (origin, library) {
            (Origin::Copybook(path) | Origin::Map(path), Some(library)) => path
                .parent()
                .and_then(Path::file_name)
                .is_some_and(|folder| folder.eq_ignore_ascii_case(library)),
            _ => false,
        };
        let file = found.clone().find(in_library).or_else(|| found.next()).cloned();
        file.or_else(|| built_in::text(name).map(Origin::BuiltIn)).ok_or_else(|| {
            let files = listings.iter().flat_map(|listing| listing.0.keys()).map(String::as_str);
            let names = files
                .filter(|known| *known != name && !known.contains('.'))
                .chain(built_in::names());
            format!("no copybook or map is named {name}{}", suggestion(name, names))
        })
    }
}

fn same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

fn rank(path: &Path) -> Option<usize> {
    let extension = path.extension().unwrap_or_default();
    EXTENSIONS.iter().position(|known| extension.eq_ignore_ascii_case(known))
}

impl Listing {
    fn add_folder(&mut self, folder: &Path) -> io::Result<()> {
        let mut files = Vec::new();
        for entry in
            fs::read_dir(if folder.as_os_str().is_empty() { Path::new(".") } else { folder })?
        {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            if let Some(rank) =
                rank(&path).filter(|_| entry.file_type().is_ok_and(|kind| !kind.is_dir()))
            {
                files.push((rank, path));
            }
        }
        files.sort();
        files.into_iter().for_each(|(_, path)| self.add_file(path, false));
        Ok(())
    }

    fn add_file(&mut self, path: PathBuf, is_map: bool) {
        let is_map = is_map
            || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bms"));
        let origin =
            if is_map { Origin::Map(path.clone()) } else { Origin::Copybook(path.clone()) };
        for name in [path.file_stem(), path.file_name()].into_iter().flatten() {
            self.0
                .entry(name.to_string_lossy().to_ascii_uppercase())
                .or_default()
                .push(origin.clone());
        }
    }
}
