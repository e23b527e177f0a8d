//! The library's remedies, worded as the commands' options.

use crate::data::Remedy;

pub fn advice(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::Kind => "Say what it holds with --as cloud, --as graph or --as features",
        Remedy::Decimal => "Name the decimal mark with --decimal point or --decimal comma",
        Remedy::Columns => {
            "Give each column's role with --columns, as in --columns attribute,x,y,z, or check \
             --separator"
        }
        Remedy::Floats => {
            "Give the role of every float of a point with --columns, as in --columns \
             x,y,z,red,green,blue"
        }
        Remedy::KittiOrFloats => {
            "Use --format kitti, or give the role of every float of a point with --columns, as in \
             --columns x,y,z,red,green,blue"
        }
        Remedy::Header => "Say which with --header or --no-header",
        Remedy::NoHeader => "If it is data, use --no-header",
        Remedy::Matrix => {
            "Read it as one with --format adjacency-matrix, or as a list of edges with --columns \
             source,target,weight"
        }
        Remedy::MissingEnd => {
            "Add the column, or say which two are the ends with --columns, as in --columns \
             source,target"
        }
        Remedy::Ends => {
            "If each lists a node's neighbours, use --format adjacency-list. If the first two \
             fields are always an edge's ends, say so with --columns source,target"
        }
        Remedy::QuotesOrEnds => {
            "Quote names that hold spaces, or if each row lists a node's neighbours, use --format \
             adjacency-list. If the first two fields are always an edge's ends, say so with \
             --columns source,target"
        }
        Remedy::Key => {
            "Name the column with --key COLUMN, or take the rows in the order of the nodes with \
             --key none"
        }
        Remedy::Format => "Name its format with --format",
        Remedy::Encoding => "Name its encoding with --encoding, as in --encoding windows-1252",
        Remedy::Directed => "Use --directed to keep the directions apart",
        Remedy::Weights => {
            "To use another column of a table, give it the role weight, as in --columns \
             source,target,weight"
        }
        Remedy::AttributeColumn => {
            "Subtract an offset, or make the column an attribute with --columns"
        }
        Remedy::RemoveOutliers => {
            "Remove the far points, as `nearwalk outliers --remove` does, or write PLY"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_remedy_names_its_options() {
        for (remedy, options) in [
            (Remedy::Kind, "--as graph"),
            (Remedy::Decimal, "--decimal comma"),
            (Remedy::Columns, "--columns"),
            (Remedy::Floats, "--columns"),
            (Remedy::KittiOrFloats, "--format kitti"),
            (Remedy::KittiOrFloats, "--columns"),
            (Remedy::Header, "--header or --no-header"),
            (Remedy::NoHeader, "--no-header"),
            (Remedy::Matrix, "--format adjacency-matrix"),
            (Remedy::Ends, "--format adjacency-list"),
            (Remedy::QuotesOrEnds, "--format adjacency-list"),
            (Remedy::MissingEnd, "--columns"),
            (Remedy::Key, "--key none"),
            (Remedy::Format, "--format"),
            (Remedy::Encoding, "--encoding"),
            (Remedy::Directed, "--directed"),
            (Remedy::Weights, "--columns"),
            (Remedy::AttributeColumn, "--columns"),
            (Remedy::RemoveOutliers, "outliers --remove"),
        ] {
            assert!(advice(remedy).contains(options), "{remedy:?}");
        }
    }
}
