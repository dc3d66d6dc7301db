//! The soft float of `shaders/shared/double.wgsl`, against this CPU's own `f64`.

use super::FigureParams;
use crate::Device;
use crate::gpu::{Shader, Stream, Work, block_on, shader};
use crate::math::mix64;

const SOFT_FLOAT: Shader = shader!("soft float", FigureParams, ["shared/double"], uses: [super::SHARED]);
const CASES: usize = 1 << 16;
const RESULTS: usize = 12;

const MAIN: &str = "
@group(1) @binding(0) var<storage, read> operands: array<Double2>;
@group(1) @binding(1) var<storage, read_write> results: array<array<Double, 12>>;

@compute @workgroup_size(GROUP_SIZE)
fn main(thread: Thread) {
    let item = item_of(thread);
    if item >= launch.end {
        return;
    }
    let a = operands[item].xy;
    let b = operands[item].zw;
    results[item] = array(
        plus(a, b), minus(a, b), times(a, b), over(a, b), square_root(absolute(a)), lesser(a, b),
        from_i32(truncated(a)), from_i32(rounded(a)), from_i32(rounded_up(a)), modulo(a, 6u),
        thousandths((i32(b.y) << 12u) >> 16u), mix64(a),
    );
}";

fn expected([a, b]: [f64; 2]) -> [u64; RESULTS] {
    let values = [
        a + b,
        a - b,
        a * b,
        a / b,
        a.abs().sqrt(),
        a.min(b),
        a.trunc(),
        a.round(),
        a.ceil(),
        a.rem_euclid(6.0),
        f64::from((b.to_bits() >> 36) as i16) / 1000.0,
    ];
    // Adding zero turns a negative zero into a positive one.
    std::array::from_fn(|index| values.get(index).map_or(mix64(a.to_bits()), |value| (value + 0.0).to_bits()))
}

/// Returns a number whose size is from 2^-40 to 2^30. Many have short significands, which make ties and exact results.
fn operand(seed: u64) -> f64 {
    let [digits, choices] = [mix64(seed), mix64(!seed)];
    let dropped_bits = [0, 0, 26, 49][choices as usize % 4];
    let fraction = digits >> 12 >> dropped_bits << dropped_bits;
    let exponent = 1023 - 40 + (choices >> 8) % 70;
    f64::from_bits((choices & (1 << 63)) | (exponent << 52) | fraction)
}

#[test]
fn soft_float_gives_the_bits_of_f64() {
    let operands: Vec<[f64; 2]> = (0..CASES as u64)
        .map(|case| {
            let [a, b] = [operand(2 * case), operand(2 * case + 1)];
            match case % 16 {
                0 => [0.0, b],
                1 => [a, a],
                // These cancel almost wholly.
                2 => [a, -f64::from_bits(a.to_bits() + case % 1000)],
                _ => [a, b],
            }
        })
        .collect();
    let adapters = Device::adapters();
    assert!(!adapters.is_empty());
    for adapter in &adapters {
        let device = Device::open(adapter).unwrap();
        let gpu = device.gpu().unwrap();
        let mut stream = Stream::new(gpu).unwrap();
        let inputs = gpu.storage("operands", 16 * CASES as u64);
        let outputs = gpu.storage("results", (8 * RESULTS * CASES) as u64);
        let kernel = gpu.foreign_kernel("soft float", &(SOFT_FLOAT.module(&[]).text + MAIN)).unwrap();
        let pass = kernel.bind(&[("operands", &inputs), ("results", &outputs)]);
        stream.write(&inputs, 0, &operands).unwrap();
        stream.batch.dispatch(&pass, &FigureParams::default(), Work::costing(CASES as u32, 5000));
        let results: Vec<[u64; RESULTS]> = block_on(stream.read(&outputs, 0..CASES)).unwrap();
        for (&case, found) in operands.iter().zip(results) {
            assert_eq!(found, expected(case), "{case:?} on {device:?}");
        }
    }
}
