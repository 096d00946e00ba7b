//! The typed, fully resolved form of a COBOL source file.
//!
//! Names, layouts, decimal scales and IBM's rules for intermediate results are settled by the compiler.
//! What is left is a flat list of operations over small expression trees, in which fixed-point arithmetic
//! is exact integer arithmetic, and everything external is a call site. Holds no behaviour.
#![forbid(unsafe_code)]

mod branch;
mod call;
mod expression;
mod module;
mod mutant;
mod operation;
mod walk;

pub use branch::*;
pub use call::*;
pub use expression::*;
pub use module::*;
pub use mutant::*;
pub use operation::*;
pub use walk::{Usage, Visitor};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// Into [`Module::programs`].
    ProgramId,
    /// Into [`Module::labels`].
    Label,
    /// Into [`Module::paragraphs`].
    ParagraphId,
    /// Into [`Module::statements`].
    StatementId,
    /// Into [`Module::sites`].
    SiteId,
    /// Into [`Module::files`].
    FileId,
    /// Into [`Module::bases`].
    BaseId,
    /// A value that is set once by [`Op::Let`] and read only within the same statement, before any PERFORM or call.
    TempId,
}
