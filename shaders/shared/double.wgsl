// Soft float: IEEE 754 double precision from integer operations, so that every device gives the bits of Rust's `f64`.
//
// Results round to nearest, with ties to even. There are no infinities or NaNs, a subnormal result is 0, and so is a
// negative zero. It is slow, and meant for a few thousand values a frame.

// import shared/wide

// The bits of an `f64`.
alias Double = Wide;
// Two doubles: x in `.xy`, and y in `.zw`.
alias Double2 = vec4u;

// The sign bit, in the high word.
const SIGN_BIT = 0x80000000u;
// Where the exponent starts in the high word.
const EXPONENT_SHIFT = 20u;
// A double is its 53-bit significand times two to the power of its exponent field less this.
const EXPONENT_BIAS = 1075;
// How far an `Unpacked` significand is shifted left. The bits below it keep what rounding needs.
const GUARD_BITS = 10u;

const DOUBLE_ZERO = Double(0u, 0u);
const DOUBLE_HALF = Double(0u, 0x3fe00000u);
const DOUBLE_ONE = Double(0u, 0x3ff00000u);

// A number whose size is `significand * 2^exponent`.
struct Unpacked {
    significand: Wide,
    exponent: i32,
    is_negative: bool,
}

// Splits a double into its parts. Unless it is zero, the significand's highest set bit is bit 62.
fn unpacked(a: Double) -> Unpacked {
    let field = (a.y & ~SIGN_BIT) >> EXPONENT_SHIFT;
    let implicit_bit = 1u << EXPONENT_SHIFT;
    let significand = select(Wide(a.x, (a.y & (implicit_bit - 1u)) | implicit_bit), Wide(0u), field == 0u);
    let exponent = i32(field) - EXPONENT_BIAS - i32(GUARD_BITS);
    return Unpacked(wide_shift_left(significand, GUARD_BITS), exponent, a.y >= SIGN_BIT);
}

// Rounds a number to the nearest double.
fn nearest_double(number: Unpacked) -> Double {
    const DROPPED_BITS = 11u;
    const TIE = 1u << (DROPPED_BITS - 1u);
    let zeros = wide_leading_zeros(number.significand | Wide(1u, 0u));
    let normalised = wide_shift_left(number.significand, zeros);
    let kept = wide_shift_right(normalised, DROPPED_BITS);
    let dropped = normalised.x & (2u * TIE - 1u);
    let rounds_up = dropped + (kept.x & 1u) > TIE;
    let field = number.exponent - i32(zeros) + i32(DROPPED_BITS) + EXPONENT_BIAS;
    // The implicit bit adds one to the field, and so does a carry out of the rounding.
    let size = wide_plus(kept, Wide(u32(rounds_up), u32(field - 1) << EXPONENT_SHIFT));
    let signed_bits = size | Wide(0u, select(0u, SIGN_BIT, number.is_negative));
    return select(signed_bits, DOUBLE_ZERO, field <= 0 || wide_is_zero(number.significand));
}

// Sets the lowest bit, the sticky bit, if `lost` is not zero. Rounding then knows that the true value is a little more.
fn with_sticky_bit(significand: Wide, lost: Wide) -> Wide {
    return significand | Wide(u32(!wide_is_zero(lost)), 0u);
}

fn from_u32(value: u32) -> Double {
    return nearest_double(Unpacked(Wide(value, 0u), 0, false));
}

fn from_i32(value: i32) -> Double {
    return nearest_double(Unpacked(Wide(select(u32(value), 0u - u32(value), value < 0), 0u), 0, value < 0));
}

// Returns the double that a literal with three decimals stands for: `thousandths(35)` is `0.035`. The size of
// `count` is under 2^20. Unlike `over` this has no loop, so a shader compiler turns it into a constant.
fn thousandths(count: i32) -> Double {
    // Long division with 16-bit digits, of the count shifted up to 20 bits.
    let shift = 19u - firstLeadingBit(u32(abs(count)) | 1u);
    let first = u32(abs(count)) << shift;
    let second = (first % 1000u) << 16u;
    let third = (second % 1000u) << 16u;
    let fourth = (third % 1000u) << 16u;
    let digits = vec4u(first, second, third, fourth) / 1000u;
    let quotient = Wide((digits.z << 16u) | digits.w, (digits.x << 16u) | digits.y);
    return nearest_double(Unpacked(with_sticky_bit(quotient, Wide(fourth % 1000u, 0u)), -48 - i32(shift), count < 0));
}

fn negated(a: Double) -> Double {
    return a ^ Wide(0u, SIGN_BIT);
}

fn absolute(a: Double) -> Double {
    return Double(a.x, a.y & ~SIGN_BIT);
}

// Returns `a * 2^power`.
fn times_power_of_two(a: Double, power: i32) -> Double {
    return select(Double(a.x, a.y + (u32(power) << EXPONENT_SHIFT)), DOUBLE_ZERO, wide_is_zero(absolute(a)));
}

fn plus(a: Double, b: Double) -> Double {
    let b_is_larger = wide_is_less(absolute(a), absolute(b));
    let large = unpacked(select(a, b, b_is_larger));
    let small = unpacked(select(b, a, b_is_larger));
    let shift = u32(min(large.exponent - small.exponent, 63));
    let shifted = wide_shift_right(small.significand, shift);
    let aligned = with_sticky_bit(shifted, small.significand ^ wide_shift_left(shifted, shift));
    let sum = wide_plus(large.significand, aligned);
    let difference = wide_minus(large.significand, aligned);
    let significand = select(difference, sum, large.is_negative == small.is_negative);
    return nearest_double(Unpacked(significand, large.exponent, large.is_negative));
}

fn minus(a: Double, b: Double) -> Double {
    return plus(a, negated(b));
}

fn times(a: Double, b: Double) -> Double {
    let left = unpacked(a);
    let right = unpacked(b);
    // Long multiplication, with a word for each digit.
    let lowest = wide_product(left.significand.x, right.significand.x);
    let first_middle = wide_plus(wide_product(left.significand.x, right.significand.y), Wide(lowest.y, 0u));
    let second_middle = wide_plus(wide_product(left.significand.y, right.significand.x), Wide(first_middle.x, 0u));
    let carries = wide_plus(Wide(first_middle.y, 0u), Wide(second_middle.y, 0u));
    let high = wide_plus(wide_product(left.significand.y, right.significand.y), carries);
    let significand = with_sticky_bit(high, Wide(lowest.x, second_middle.x));
    let exponent = left.exponent + right.exponent + 64;
    return nearest_double(Unpacked(significand, exponent, left.is_negative != right.is_negative));
}

// Returns `a / b`, by long division. `b` must not be 0.
fn over(a: Double, b: Double) -> Double {
    const FRACTION_BITS = 56;
    let dividend = unpacked(a);
    let divisor = unpacked(b);
    var remainder = dividend.significand;
    var quotient = Wide(0u);
    for (var place = 0; place <= FRACTION_BITS; place++) {
        let goes_in = !wide_is_less(remainder, divisor.significand);
        quotient = wide_shift_left(quotient, 1u) | Wide(u32(goes_in), 0u);
        remainder = wide_shift_left(select(remainder, wide_minus(remainder, divisor.significand), goes_in), 1u);
    }
    let exponent = dividend.exponent - divisor.exponent - FRACTION_BITS;
    let is_negative = dividend.is_negative != divisor.is_negative;
    return nearest_double(Unpacked(with_sticky_bit(quotient, remainder), exponent, is_negative));
}

// Returns the square root, digit by digit. `a` must not be negative.
fn square_root(a: Double) -> Double {
    const ROOT_BITS = 56;
    let square = unpacked(a);
    // The exponent is made even, so that it can be halved.
    let is_odd = square.exponent & 1;
    var digits = wide_shift_left(square.significand, u32(is_odd));
    var remainder = Wide(0u);
    var root = Wide(0u);
    for (var place = 0; place < ROOT_BITS; place++) {
        remainder = wide_shift_left(remainder, 2u) | Wide(digits.y >> 30u, 0u);
        digits = wide_shift_left(digits, 2u);
        let trial = wide_shift_left(root, 2u) | Wide(1u, 0u);
        let goes_in = !wide_is_less(remainder, trial);
        remainder = select(remainder, wide_minus(remainder, trial), goes_in);
        root = wide_shift_left(root, 1u) | Wide(u32(goes_in), 0u);
    }
    // The significand's own root has 32 bits, and the rest are fractional.
    let exponent = (square.exponent >> 1u) - (ROOT_BITS - 32);
    return nearest_double(Unpacked(with_sticky_bit(root, remainder), exponent, false));
}

// Returns an integer that sorts as the double does.
fn sort_key(a: Double) -> Wide {
    return select(negated(a), ~a, a.y >= SIGN_BIT);
}

fn is_less(a: Double, b: Double) -> bool {
    return wide_is_less(sort_key(a), sort_key(b));
}

fn lesser(a: Double, b: Double) -> Double {
    return select(b, a, is_less(a, b));
}

fn greater(a: Double, b: Double) -> Double {
    return select(a, b, is_less(a, b));
}

// Returns the whole part of the size of `a`, or the largest word if that is less.
fn whole_size(a: Double) -> u32 {
    let number = unpacked(a);
    let whole = wide_shift_right(number.significand, u32(clamp(-number.exponent, 0, 63)));
    return select(whole.x, 0xffffffffu, whole.y != 0u);
}

// Returns `size` with the sign of `a`. It saturates at 2^31 - 1 either way.
fn with_sign_of(a: Double, size: u32) -> i32 {
    let limited = i32(min(size, 0x7fffffffu));
    return select(limited, -limited, a.y >= SIGN_BIT);
}

// Rounds toward zero.
fn truncated(a: Double) -> i32 {
    return with_sign_of(a, whole_size(a));
}

// Rounds to the nearest integer, and halves away from zero.
fn rounded(a: Double) -> i32 {
    let halves = whole_size(times_power_of_two(a, 1));
    return with_sign_of(a, (halves >> 1u) + (halves & 1u));
}

// Rounds toward positive infinity. `a` is under 2^31 - 1.
fn rounded_up(a: Double) -> i32 {
    let whole = truncated(a);
    return whole + i32(is_less(from_i32(whole), a));
}

// Returns what `f64::rem_euclid` does: `a` wrapped to lie from 0 to `period`. The size of `a` is under 2^31.
fn modulo(a: Double, period: u32) -> Double {
    let laps = with_sign_of(a, whole_size(a) / period * period);
    let remainder = minus(a, from_i32(laps));
    return select(remainder, plus(remainder, from_u32(period)), is_less(remainder, DOUBLE_ZERO));
}

fn from_vec2i(value: vec2i) -> Double2 {
    return Double2(from_i32(value.x), from_i32(value.y));
}

// Returns a vector with `a` on both axes.
fn both(a: Double) -> Double2 {
    return Double2(a, a);
}

fn plus2(a: Double2, b: Double2) -> Double2 {
    return Double2(plus(a.xy, b.xy), plus(a.zw, b.zw));
}

fn minus2(a: Double2, b: Double2) -> Double2 {
    return Double2(minus(a.xy, b.xy), minus(a.zw, b.zw));
}

fn times2(a: Double2, b: Double2) -> Double2 {
    return Double2(times(a.xy, b.xy), times(a.zw, b.zw));
}

fn times_power_of_two2(a: Double2, power: i32) -> Double2 {
    return Double2(times_power_of_two(a.xy, power), times_power_of_two(a.zw, power));
}

fn rounded2(a: Double2) -> vec2i {
    return vec2i(rounded(a.xy), rounded(a.zw));
}
