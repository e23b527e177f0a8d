//! The kernels' parameters and structs as Rust types.
//!
//! A kernel can be launched only through its declaration in `signatures.rs`. Each declaration also
//! yields a `static_assert`, so compiling a kernel with those shows that both sides agree, and
//! needs no GPU.

mod signatures;

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
pub use signatures::*;

/// The address of some `T`s on the GPU. The kernel's element must be of the same size.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Pointer<T>(u64, PhantomData<T>);

/// A pointer to elements whose size depends on the program's macros.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Address(u64);

impl<T> Pointer<T> {
    pub const NULL: Self = Self::new(0);

    pub(super) const fn new(address: u64) -> Self {
        Self(address, PhantomData)
    }
}

/// A value that a kernel can take as a `P`.
pub trait Arg<P> {
    fn arg(&self) -> P;
}

impl<P, A: Arg<P>> Arg<P> for &A {
    fn arg(&self) -> P {
        (**self).arg()
    }
}

/// `None` is a null pointer.
impl<P: Zeroable, A: Arg<P>> Arg<P> for Option<A> {
    fn arg(&self) -> P {
        self.as_ref().map_or(P::zeroed(), A::arg)
    }
}

impl<T> Arg<Pointer<T>> for Pointer<T> {
    fn arg(&self) -> Self {
        Self::new(self.0)
    }
}

impl<T> Arg<Address> for Pointer<T> {
    fn arg(&self) -> Address {
        Address(self.0)
    }
}

impl Arg<Address> for Address {
    fn arg(&self) -> Self {
        *self
    }
}

macro_rules! numbers {
    ($($from:ty => $to:ty),+) => {$(
        impl Arg<$to> for $from {
            fn arg(&self) -> $to {
                <$to>::try_from(*self).ok().expect("the operator's limits keep each number within its parameter")
            }
        }
    )+};
}
numbers!(bool => u32, u32 => u32, usize => u32, bool => u64, u64 => u64, usize => u64, f32 => f64, f64 => f64);

/// A type with a counterpart in CUDA C++.
trait Param: Pod {
    fn in_cuda() -> String;
}

macro_rules! params {
    ($($type:ty => $name:expr),+) => {$(
        impl Param for $type {
            fn in_cuda() -> String {
                $name.into()
            }
        }
    )+};
}
params!(u32 => "u32", u64 => "u64", f32 => "float", f64 => "double", Address => "host::Pointer<0>");

impl<T: Pod> Param for Pointer<T> {
    fn in_cuda() -> String {
        format!("host::Pointer<{}>", size_of::<T>())
    }
}

impl<T: Param, const N: usize> Param for [T; N] {
    fn in_cuda() -> String {
        format!("{}[{N}]", T::in_cuda())
    }
}

/// What the assertions are written in.
const TRAITS: &str = "namespace host {
template <int BYTES> struct Pointer {};
template <class Declared, class Actual> constexpr bool fits = false;
template <class T> constexpr bool fits<T, T> = true;
template <int BYTES, class T> constexpr bool fits<Pointer<BYTES>, T*> = BYTES == 0 || BYTES == sizeof(T);
template <class Declared, class Actual> constexpr bool takes = false;
template <class... D, class... A> constexpr bool takes<void(D...), void(A...)> = (fits<D, A> && ...);
}
";

fn assertion(condition: String, subject: &str) -> String {
    format!("static_assert({condition}, \"the host declares {subject} otherwise\");\n")
}

pub(super) fn kernel_assertion(name: &str, parameters: &[String]) -> String {
    assertion(
        format!(
            "host::takes<void({}), decltype({name})>",
            parameters.join(", ")
        ),
        name,
    )
}

/// Each field is a name, a type and an offset.
pub(super) fn struct_assertions(
    name: &str,
    size: usize,
    fields: &[(&str, String, usize)],
) -> String {
    let of_fields = fields.iter().map(|(field, declared, offset)| {
        // NVRTC has no `offsetof`, but it has what that is made of.
        let lies_there = format!("__INTADDR__(&(({name}*)0)->{field}) == {offset}");
        assertion(
            format!("host::fits<{declared}, decltype({name}::{field})> && {lies_there}"),
            &format!("{name}::{field}"),
        )
    });
    of_fields
        .chain([assertion(format!("sizeof({name}) == {size}"), name)])
        .collect()
}

/// Source to follow `file`, which compiles only if the file is as declared.
pub(super) fn assertions(file: &str) -> String {
    TRAITS.to_owned() + &signatures::assertions_on(file)
}

/// Declares, for each file or for all in a folder, its structs, and its kernels as methods of `Module`.
macro_rules! declare {
    ($($file:literal {
        $(struct $name:ident { $($field:ident: $field_type:ty),+ $(,)? })*
        $(fn $kernel:ident($($parameter:ident: $type:ty),+ $(,)?);)*
    })+) => {
        $($(
            #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            pub struct $name {
                $(pub $field: $field_type),+
            }

            impl Param for $name {
                fn in_cuda() -> String {
                    stringify!($name).into()
                }
            }

            impl Arg<$name> for $name {
                fn arg(&self) -> Self {
                    *self
                }
            }
        )*)+

        #[expect(clippy::too_many_arguments, reason = "they are the kernels' own")]
        impl Module {$($(
            /// Queues the kernel of this name.
            ///
            /// # Safety
            /// Each buffer must be as long as the kernel takes it to be, and still be allocated.
            pub unsafe fn $kernel(&self, grid: Grid, $($parameter: impl Arg<$type>),+) -> Result<()> {
                $(let mut $parameter: $type = $parameter.arg();)+
                // SAFETY: the assertions hold these types to the kernel's, and the caller vouches
                // for the buffers.
                unsafe { self.launch(stringify!($kernel), grid, &mut [$((&raw mut $parameter).cast()),+]) }
            }
        )*)+}

        pub(super) fn assertions_on(file: &str) -> String {
            match file {
                $(_ if file.starts_with($file) => [
                    $(super::struct_assertions(stringify!($name), size_of::<$name>(), &[$(
                        (stringify!($field), <$field_type>::in_cuda(), std::mem::offset_of!($name, $field))
                    ),+]),)*
                    $(super::kernel_assertion(stringify!($kernel), &[$(<$type>::in_cuda()),+]),)*
                ].concat(),)+
                _ => unreachable!("{file} has no declarations"),
            }
        }
    };
}
use declare;
