//! Records of the small values that the manifest holds whole: the camera, settings, regions and
//! read options.
//!
//! Each key and each name of a variant is spelt out here, so renaming something in the model cannot
//! change the format, and adding to the model fails to compile until the format has a place for it.

/// Declares a struct's record, as `"key" => field: RecordType`. With `default`, a key that is
/// missing takes the model's default. What follows `unsaved` fills the fields that have no key.
macro_rules! struct_record {
    (
        default $record:ident for $model:ident $($rest:tt)+
    ) => {
        struct_record!(#[serde(default)] $record for $model $($rest)+);

        impl Default for $record {
            fn default() -> Self {
                Self::of(&$model::default())
            }
        }
    };
    (
        $(#[$attribute:meta])* $record:ident for $model:ident {
            $($(#[$field_attribute:meta])* $key:literal => $field:ident: $type:ty,)+
        }
        $(unsaved { $($unsaved:ident: $value:expr,)+ })?
    ) => {
        #[derive(Clone, serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        pub struct $record {
            $($(#[$field_attribute])* #[serde(rename = $key)] $field: $type,)+
        }

        impl PlainRecord<$model> for $record {
            fn of(model: &$model) -> Self {
                Self { $($field: PlainRecord::of(&model.$field),)+ }
            }

            fn to_model(&self) -> $model {
                $model {
                    $($field: self.$field.to_model(),)+
                    $($($unsaved: $value,)+)?
                }
            }
        }
    };
}

/// Declares an enum's record, as `"name" => Variant` or `"name" => Variant(value: Type)`.
macro_rules! enum_record {
    (
        $record:ident for $model:ident {
            $($name:literal => $variant:ident $(($value:ident: $type:ty))?,)+
        }
    ) => {
        #[derive(Clone, serde::Serialize, serde::Deserialize)]
        pub enum $record {
            $(#[serde(rename = $name)] $variant $(($type))?,)+
        }

        impl PlainRecord<$model> for $record {
            fn of(model: &$model) -> Self {
                match model {
                    $($model::$variant $(($value))? => Self::$variant $(($value.to_owned()))?,)+
                }
            }

            fn to_model(&self) -> $model {
                match self {
                    $(Self::$variant $(($value))? => $model::$variant $(($value.to_owned()))?,)+
                }
            }
        }
    };
}

mod options;
mod region;
mod settings;
mod view;

pub use options::{FingerprintRecord, OptionsRecord};
pub use region::RegionRecord;
use serde::{Deserialize, Serialize};
pub use settings::{
    ForcesRecord, GraphKindRecord, PlotAxisRecord, ProjectionRecord, SettingsRecord, SpaceRecord,
};
pub use view::{AppearanceRecord, CameraRecord};

use crate::scene::LayerId;

/// The form in the manifest of a value that needs no arrays.
pub trait PlainRecord<Model> {
    fn of(model: &Model) -> Self;
    fn to_model(&self) -> Model;
}

/// A layer's number.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct IdRecord(u64);

impl PlainRecord<LayerId> for IdRecord {
    fn of(id: &LayerId) -> Self {
        Self(id.number())
    }

    fn to_model(&self) -> LayerId {
        LayerId::from_number(self.0)
    }
}

impl<Model, R: PlainRecord<Model>> PlainRecord<Option<Model>> for Option<R> {
    fn of(model: &Option<Model>) -> Self {
        model.as_ref().map(R::of)
    }

    fn to_model(&self) -> Option<Model> {
        self.as_ref().map(R::to_model)
    }
}

impl<Model, R: PlainRecord<Model>> PlainRecord<Vec<Model>> for Vec<R> {
    fn of(model: &Vec<Model>) -> Self {
        model.iter().map(R::of).collect()
    }

    fn to_model(&self) -> Vec<Model> {
        self.iter().map(R::to_model).collect()
    }
}

impl PlainRecord<String> for String {
    fn of(text: &String) -> Self {
        text.clone()
    }

    fn to_model(&self) -> String {
        self.clone()
    }
}

macro_rules! own_records {
    ($($type:ty),+) => {
        $(impl PlainRecord<$type> for $type {
            fn of(model: &$type) -> Self {
                *model
            }

            fn to_model(&self) -> $type {
                *self
            }
        })+
    };
}
own_records!(
    bool, u32, u64, usize, f32, f64, [f32; 2], [f64; 2], [f64; 3]
);
