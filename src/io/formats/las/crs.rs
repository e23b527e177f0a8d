//! Puts a coordinate system from elsewhere into a LAS file. WKT needs LAS 1.4, and GeoTIFF keys a
//! point format below 6.

use las::raw::Header;

use super::fields::Layout;
use super::header;
use crate::data::{Crs, Dataset, LasHeader, Progress};
use crate::io::ErrorKind;

/// For each of the point formats 6 to 10, the older one with its time, colours and waveforms.
const LEGACY_FORMATS: [u8; 5] = [1, 3, 3, 4, 5];

pub fn declare(
    cloud: &Dataset,
    header: &mut Header,
    metadata: &mut LasHeader,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let Some(mut crs) = cloud.provenance.crs_in_comments() else {
        return Ok(());
    };
    if !crs.has_keys() {
        crs.geotiff[0] = crs
            .text
            .as_deref()
            .and_then(|text| keys_of_code(text, cloud))
            .unwrap_or_default();
    }
    let fits_record = |data: &[u8]| data.len() < u16::MAX.into();
    let wkt = crs.wkt().filter(|wkt| fits_record(wkt.as_bytes()));
    let has_keys = crs.has_keys() && crs.geotiff.iter().all(|data| fits_record(data));
    match wkt {
        Some(wkt) if header.version.minor == 4 || !has_keys => {
            if header.version.minor < 4 {
                header.version = las::Version::new(1, 4);
                header.header_size = header.version.header_size();
                header.padding.clear();
            }
            header.global_encoding |= LasHeader::WKT;
            let data = format!("{wkt}\0").into_bytes();
            metadata.before.push(header::record(
                (Crs::OWNER, Crs::WKT_RECORD),
                "OGC WKT",
                data,
            ));
        }
        _ if has_keys => {
            use_legacy_format(header, progress)?;
            header.global_encoding &= !LasHeader::WKT;
            let parts = Crs::GEOTIFF_RECORDS
                .into_iter()
                .zip(crs.geotiff)
                .filter(|(_, data)| !data.is_empty());
            metadata.before.extend(
                parts.map(|(number, data)| header::record((Crs::OWNER, number), "GeoTIFF", data)),
            );
        }
        _ => progress.note(
            "Left out the coordinate system: LAS holds only WKT, GeoTIFF keys or an EPSG code.",
        ),
    }
    Ok(())
}

fn use_legacy_format(header: &mut Header, progress: &Progress) -> Result<(), ErrorKind> {
    let format = header::point_format(header);
    let Some(&legacy) = usize::from(format)
        .checked_sub(6)
        .and_then(|place| LEGACY_FORMATS.get(place))
    else {
        return Ok(());
    };
    let saved = Layout::standard(format)?.length - Layout::standard(legacy)?.length;
    header.point_data_record_length = header.point_data_record_length.saturating_sub(saved as u16);
    header.point_data_record_format = legacy;
    progress.note(format!(
        "Wrote point format {legacy}, since {format} cannot have GeoTIFF keys as its coordinate system."
    ));
    Ok(())
}

/// The directory of keys for a text such as `EPSG:25832` or `EPSG:25832+7837`.
fn keys_of_code(text: &str, cloud: &Dataset) -> Option<Vec<u8>> {
    const MODEL_KEY: u16 = 1024;
    let text = text.to_ascii_uppercase();
    let codes = text
        .strip_prefix("EPSG:")?
        .split('+')
        .map(|code| code.trim().parse::<u16>().ok());
    let codes: Vec<u16> = codes.collect::<Option<_>>()?;
    // A code does not say what kind of system it is, but no projection puts a survey this close to
    // its origin.
    let bounds = cloud.positions.as_ref()?.bounds()?;
    let is_degrees = [bounds.min, bounds.max]
        .iter()
        .all(|corner| corner[0].abs() <= 360.0 && corner[1].abs() <= 90.0);
    let (model, horizontal) = if is_degrees {
        (2, Crs::GEOGRAPHIC_KEY)
    } else {
        (1, Crs::PROJECTED_KEY)
    };
    let mut keys = vec![[MODEL_KEY, 0, 1, model]];
    keys.extend(
        [horizontal, Crs::VERTICAL_KEY]
            .into_iter()
            .zip(codes)
            .map(|(key, code)| [key, 0, 1, code]),
    );
    keys.insert(0, [1, 1, 0, keys.len() as u16]);
    Some(
        keys.into_iter()
            .flatten()
            .flat_map(u16::to_le_bytes)
            .collect(),
    )
}
