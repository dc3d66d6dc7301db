// A binary search of a list of ids that the host has sent.

// `params.listed` ids, in ascending order.
@group(1) @binding(2) var<storage, read> ids: array<u32>;

// Returns the index of `id` in the list, or `params.listed` if it is not there.
fn place_in_list(id: u32) -> u32 {
    var low = 0u;
    var high = params.listed;
    while low < high {
        let middle = (low + high) / 2u;
        if ids[middle] < id {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return select(params.listed, low, low < params.listed && ids[min(low, params.listed - 1u)] == id);
}
