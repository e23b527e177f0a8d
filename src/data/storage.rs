//! Numbers that a matrix owns, or reads where something else keeps them.

use std::fmt::{self, Debug};
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;

#[derive(Clone)]
pub enum Storage<T> {
    Owned(Vec<T>),
    Borrowed(Loan<T>),
}

/// A slice together with its owner. Asking the owner at each access would cost a virtual call.
#[derive(Clone)]
pub struct Loan<T> {
    values: NonNull<[T]>,
    _owner: Arc<dyn Send + Sync>,
}

// SAFETY: a loan is a shared slice and an owner that any thread may hold.
unsafe impl<T: Sync> Send for Loan<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Loan<T> {}

impl<T: Clone> Storage<T> {
    pub fn borrowing(owner: impl AsRef<[T]> + Send + Sync + 'static) -> Self {
        let owner = Arc::new(owner);
        Self::Borrowed(Loan {
            values: NonNull::from((*owner).as_ref()),
            _owner: owner,
        })
    }

    pub fn into_vec(self) -> Vec<T> {
        match self {
            Self::Owned(values) => values,
            Self::Borrowed(_) => self.to_vec(),
        }
    }
}

impl<T> Deref for Storage<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::Owned(values) => values,
            // SAFETY: the slice is borrowed from the owner, which the loan keeps alive and in its
            // place, and which nothing else can reach.
            Self::Borrowed(loan) => unsafe { loan.values.as_ref() },
        }
    }
}

impl<T: PartialEq> PartialEq for Storage<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: Debug> Debug for Storage<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(formatter)
    }
}
