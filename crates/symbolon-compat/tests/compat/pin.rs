//! Assertions that the compiler checks.

use std::panic::{RefUnwindSafe, UnwindSafe};

/// A type that has every stable auto trait.
pub trait AutoTraits: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}

impl<T: ?Sized + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> AutoTraits for T {}

/// A bound that only `T` itself meets.
pub trait Is<T> {}

impl<T> Is<T> for T {}

/// Asserts that two names stand for one type.
pub fn same<A: Is<B>, B>() {}

/// Asserts that a future or iterator can move to another thread.
pub fn sendable<T: Send>(value: T) -> T {
    value
}

/// Asserts that a type meets the bounds.
macro_rules! implements {
    ($type:ty: $($bounds:tt)+) => {{
        fn check<T: ?Sized + $($bounds)+>() {}
        check::<$type>();
    }};
}

/// Asserts that each constant has the type and is known at compile time.
macro_rules! constants {
    ($type:ty: $($name:path),+ $(,)?) => {
        $(const _: $type = $name;)+
    };
}

/// Asserts that a struct has at least these fields, and that they can be moved out of it.
macro_rules! some_fields {
    ($name:ident { $($field:ident: $type:ty),+ $(,)? }) => {
        let _ = |$name { $($field,)+ .. }| {
            // Inside a tuple, a field cannot be coerced to the type.
            let fields = ($($field,)+);
            let _: ($($type,)+) = fields;
        };
    };
}

/// Asserts that a struct is built from exactly these fields, and comes apart into them.
macro_rules! all_fields {
    ($name:ident { $($field:ident: $type:ty),+ $(,)? }) => {
        let _ = |$($field: $type),+| $name { $($field),+ };
        some_fields! { $name { $($field: $type),+ } }
    };
}

/// Asserts that a variant is built from exactly these fields.
macro_rules! all_variant_fields {
    ($name:ident::$variant:ident { $($field:ident: $type:ty),+ $(,)? }) => {
        let _ = |$($field: $type),+| $name::$variant { $($field),+ };
    };
}

/// Asserts that a non-exhaustive variant has at least these fields.
macro_rules! some_variant_fields {
    ($name:ident::$variant:ident { $($field:ident: $type:ty),+ $(,)? }) => {
        let _ = |value| {
            if let $name::$variant { $($field,)+ .. } = value {
                let fields = ($($field,)+);
                let _: ($($type,)+) = fields;
            }
        };
    };
}
