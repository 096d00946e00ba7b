//! Expands file patterns, relative to the configuration's folder.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::{env, fs};

use crate::pattern::{NamePattern, suggestion};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Program,
    Copybook,
    Map,
    Recording,
    Configuration,
    Scenario,
    Sql,
    Csd,
    Dbd,
    Psb,
    /// Lies beside the others, and is never one of them.
    Companion,
}

impl Kind {
    /// What the extension says that a file is, if it says anything.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match extension(path).as_str() {
            "cbl" | "cob" | "cobol" => Self::Program,
            "cpy" | "copy" | "dcl" => Self::Copybook,
            "bms" => Self::Map,
            "plbck" | "zdata" | "zrec" | "json" => Self::Recording,
            "xml" | "bzucfg" => Self::Configuration,
            "sql" | "ddl" => Self::Sql,
            "dbd" => Self::Dbd,
            "psb" => Self::Psb,
            "csd" => Self::Csd,
            "scenario" => Self::Scenario,
            "csv" | "xlsx" | "baseline" | "md" | "gaps" | "jcl" | "bak" => Self::Companion,
            _ => return None,
        })
    }

    fn admits(self, path: &Path) -> bool {
        // Copybooks are often saved with a program's extension.
        Self::of(path)
            .is_none_or(|kind| kind == self || (self, kind) == (Self::Copybook, Self::Program))
    }
}

/// In lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The same for every path that leads to one file.
pub(crate) fn identity(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The files that a pattern matches. A folder stands for its files, except those of some other kind.
pub(crate) fn files(base: &Path, pattern: &str, kind: Kind) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    let is_whole_folder = pattern.rsplit(['/', '\\']).next() == Some("*");
    for path in expand(base, pattern)? {
        if path.is_dir() {
            files.extend(files_in(&path)?.into_iter().filter(|file| kind.admits(file)));
        } else if !is_whole_folder || kind.admits(&path) {
            files.push(path);
        }
    }
    if files.is_empty() && kind != Kind::Copybook {
        return Err(format!("\"{pattern}\" matches no file of this kind"));
    }
    Ok(files)
}

pub(crate) fn folders(base: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
    let (folders, files): (Vec<_>, Vec<_>) =
        expand(base, pattern)?.into_iter().partition(|path| path.is_dir());
    if folders.is_empty() {
        return Err(format!(
            "{} is a file; give its folder here, and its name in moduleName",
            files[0].display()
        ));
    }
    Ok(folders)
}

/// Sorted, without hidden files or subfolders.
pub(crate) fn files_in(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let paths = names_in(folder)?.into_iter().map(|name| shorten(&folder.join(name)));
    Ok(paths.filter(|path| !path.is_dir()).collect())
}

fn names_in(folder: &Path) -> Result<Vec<String>, String> {
    let unreadable = |error| format!("{} cannot be read: {error}", folder.display());
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).map_err(unreadable)? {
        names.push(entry.map_err(unreadable)?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| !name.starts_with('.'));
    names.sort_by_cached_key(|name| (name.to_lowercase(), name.clone()));
    Ok(names)
}

/// Never empty. Walks one name at a time, unlike `glob::glob`, so that names without a wildcard ignore case too,
/// and a failure can say where the pattern leaves what exists.
fn expand(base: &Path, pattern: &str) -> Result<Vec<PathBuf>, String> {
    let mut paths = vec![base.to_owned()];
    for component in Path::new(&pattern.replace('\\', "/")).components() {
        let part = component.as_os_str().to_string_lossy();
        paths.retain(|path| path.is_dir());
        let Some(first) = paths.first() else {
            return Err(format!(
                "\"{pattern}\" matches nothing: what comes before {part} is not a folder"
            ));
        };
        let mut next = Vec::new();
        for folder in &paths {
            let literal = folder.join(component);
            if part == "**" {
                add_tree(folder, &mut next)?;
            } else if literal.exists() {
                next.push(literal);
            } else {
                let part = NamePattern::new(&part, 0)?;
                let names = names_in(folder)?.into_iter().filter(|name| part.matches(name));
                next.extend(names.map(|name| folder.join(name)));
            }
        }
        if next.is_empty() {
            let nearest = suggestion(&part, names_in(first)?.iter().map(String::as_str));
            return Err(format!(
                "\"{pattern}\" matches nothing: {} has no {part}{nearest}",
                describe(first)
            ));
        }
        let mut seen = HashSet::new();
        paths = next
            .iter()
            .map(|path| shorten(path))
            .filter(|path| seen.insert(path.clone()))
            .collect();
    }
    Ok(paths)
}

/// Follows no links, since they can form a loop.
fn add_tree(folder: &Path, folders: &mut Vec<PathBuf>) -> Result<(), String> {
    folders.push(folder.to_owned());
    let children = names_in(folder)?.into_iter().map(|name| folder.join(name));
    children
        .filter(|path| path.is_dir() && !path.is_symlink())
        .try_for_each(|path| add_tree(&path, folders))
}

pub(crate) fn describe(folder: &Path) -> String {
    if folder == Path::new(".") {
        "the current folder".to_owned()
    } else {
        folder.display().to_string()
    }
}

/// The same place, without `.`, needless `..` or the current folder's path.
pub(crate) fn shorten(path: &Path) -> PathBuf {
    let mut short = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if short.file_name().is_some() && !short.is_symlink() => {
                _ = short.pop()
            }
            other => short.push(other),
        }
    }
    if short.is_absolute()
        && let Ok(current) = env::current_dir()
        && let Ok(relative) = short.strip_prefix(current)
    {
        short = relative.to_owned();
    }
    if short.as_os_str().is_empty() { ".".into() } else { short }
}
