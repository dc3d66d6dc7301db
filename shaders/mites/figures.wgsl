// The pieces of a tank, its bolts and its bursts. Twin of src/systems/mites/figures.rs.

// import colony/figures
// import mites/body

@group(1) @binding(5) var<storage, read> figures: array<TankFigure>;
// How a burst looks, for each count of ticks since it began.
@group(1) @binding(6) var<storage, read> figure_table: array<BurstPhase>;
@group(1) @binding(17) var<storage, read> guns: array<Gun>;
@group(1) @binding(20) var<storage, read> bolts: array<Bolt>;
@group(1) @binding(21) var<storage, read> bursts: array<Burst>;

// Converts a fine position to cells, and wraps it onto a torus.
fn in_cells(fine: Double2) -> Double2 {
    let at = times_power_of_two2(fine, -i32(FINE_CELL_BITS));
    if params.board.table.wraps == 0u {
        return at;
    }
    let grid = vec2u(params.board.table.grid);
    return Double2(modulo(at.xy, grid.x), modulo(at.zw, grid.y));
}

// Returns a vector from its two components in thousandths.
fn thousandths2(x: i32, y: i32) -> Double2 {
    return Double2(thousandths(x), thousandths(y));
}

// Returns the hull's fill or outline, or a track, or one of a track's links, which go round once in a step.
fn hull_piece(pen: Pen, body: Mite, index: u32) -> Piece {
    if index < 2u {
        let is_outline = index == 1u;
        let stroke = thousandths(select(0, 40, is_outline));
        let gain = thousandths(select(100, 1200, is_outline));
        return Piece(pen, Double2(), thousandths2(920, 580), thousandths(100), stroke, gain);
    }
    let side = thousandths(select(-410, 410, (index & 1u) == 1u));
    if index < 4u {
        let size = thousandths2(1040, 200);
        return Piece(pen, Double2(DOUBLE_ZERO, side), size, thousandths(70), DOUBLE_ZERO, thousandths(220));
    }
    let link = (index - 4u) / 2u;
    let links = from_u32(TRACK_LINKS);
    let links_rolled = over(times(from_u32(body.progress), links), from_u32(WHOLE_STEP));
    let along = minus(over(modulo(minus(from_u32(link), links_rolled), TRACK_LINKS), links), DOUBLE_HALF);
    let centre = Double2(times(thousandths(940), along), side);
    return Piece(pen, centre, thousandths2(50, 180), DOUBLE_ZERO, DOUBLE_ZERO, thousandths(900));
}

// Returns the turret, the barrel or the muzzle flash. The recoil falls from 1 to 0 after a shot.
fn gun_piece(tank: TankFigure, pen: Pen, gun: Gun, index: u32) -> Piece {
    var recoil = DOUBLE_ZERO;
    if gun.last_shot != 0u {
        let ticks = minus(plus(from_u32(params.now - gun.last_shot), DOUBLE_ONE), params.lag);
        let seconds = over(ticks, tank.tick_rate);
        recoil = greater(minus(DOUBLE_ONE, over(seconds, RECOIL_SECONDS)), DOUBLE_ZERO);
    }
    if index == 0u {
        return ring(pen, times(thousandths(-60), recoil), thousandths(200), DOUBLE_ZERO, thousandths(1100));
    }
    if index == 1u {
        let muzzle = minus(thousandths(720), times(thousandths(220), recoil));
        return ray(pen, thousandths(220), muzzle, thousandths(100), thousandths(2500));
    }
    if !is_less(DOUBLE_HALF, recoil) {
        return NO_PIECE;
    }
    let radius = times(thousandths(400), minus(recoil, thousandths(400)));
    return ring(pen, thousandths(850), radius, DOUBLE_ZERO, from_i32(9));
}

fn tank_piece(tank: TankFigure, index: u32) -> Piece {
    let body = mites[tank.body];
    let at = in_cells(minus2(from_vec2i(fine_of(body)), times2(from_vec2i(stride_of(body)), both(params.lag))));
    if index < HULL_PIECES {
        return hull_piece(Pen(at, heading_of(body), tank.size, tank.color), body, index);
    }
    let gun = guns[tank.index];
    return gun_piece(tank, Pen(at, gun.turret, tank.size, tank.color), gun, index - HULL_PIECES);
}

// Returns a bolt's bright head, or one of its two longer and fainter tails.
fn bolt_piece(tank: TankFigure, bolt: Bolt, index: u32) -> Piece {
    if all(bolt.along == vec2i(0)) {
        return NO_PIECE;
    }
    let flown_at_tick = times_power_of_two(from_i32(bolt.flown), -i32(FINE_CELL_BITS));
    let flown_cells = greater(minus(flown_at_tick, tank.bolt_lag), DOUBLE_ZERO);
    // `along` is in Q15.
    let fine_offset = times_power_of_two2(times2(from_vec2i(bolt.along), both(flown_cells)), i32(FINE_CELL_BITS) - 15);
    let at = in_cells(plus2(from_vec2i(bolt.origin), fine_offset));
    let tail_length = thousandths(vec3i(700, 1800, 4000)[index]);
    let width = times(thousandths(vec3i(120, 70, 40)[index]), tank.magnification);
    let gain = thousandths(vec3i(9000, 2000, 800)[index]);
    let pen = Pen(at, angle_of(bolt.along), DOUBLE_ONE, tank.color);
    return ray(pen, negated(lesser(flown_cells, tail_length)), DOUBLE_ZERO, width, gain);
}

// Returns one of a burst's rays, or else a death's ring or the cell that a spark struck.
fn burst_piece(tank: TankFigure, burst: Burst, index: u32) -> Piece {
    let ticks = params.now - burst.stamp;
    if burst.kind == 0u || ticks >= params.table_length {
        return NO_PIECE;
    }
    let phase = figure_table[ticks];
    let color = select(tank.color, tank.death_color, burst.kind == DEATH);
    let fine = from_vec2i(burst.at);
    let at = in_cells(fine);
    if index < BURST_RAYS {
        // The hash's low bits are the ray's angle, and its top byte varies the ray's length.
        let hash = mix64(wide_shift_left(Wide(pack(burst.at & vec2i(0xffff)), 0u), 8u) | Wide(index, 0u));
        let tip = times(phase.spread, plus(DOUBLE_HALF, over(from_u32(hash.y >> 24u), from_i32(350))));
        let tail = times(tip, phase.tail_share);
        let pen = Pen(at, hash.x, tank.burst_size, color);
        return ray(pen, tail, tip, thousandths(35), times_power_of_two(phase.glow, 2));
    }
    if burst.kind == DEATH {
        let radius = plus(thousandths(150), times(thousandths(550), phase.spread));
        let stroke = plus(thousandths(15), times(thousandths(60), phase.glow));
        let gain = times(thousandths(2500), phase.glow);
        return ring(Pen(at, 0u, tank.burst_size, color), DOUBLE_ZERO, radius, stroke, gain);
    }
    // The cell that was struck shudders along the line of the blow.
    let middle = from_vec2i(burst.struck * FINE_CELL + FINE_CELL / 2);
    let widest_jolt = times2(minus2(middle, fine), both(thousandths(350)));
    let jolt = times2(times2(widest_jolt, both(phase.glow)), both(phase.shudder));
    let pen = Pen(in_cells(plus2(middle, jolt)), 0u, DOUBLE_ONE, color);
    return Piece(pen, Double2(), both(DOUBLE_ONE), thousandths(60), DOUBLE_ZERO, times_power_of_two(phase.glow, -1));
}

// Returns one piece of a tank's figure. The tank's own come first, then those of its bolts, and then of its bursts.
fn piece_of(figure: u32, index: u32) -> Piece {
    let tank = figures[figure];
    if index < TANK_PIECES {
        return tank_piece(tank, index);
    }
    let among_bolts = index - TANK_PIECES;
    if among_bolts < BOLTS_PER_TANK * BOLT_PIECES {
        let bolt = bolts[tank.index * BOLTS_PER_TANK + among_bolts / BOLT_PIECES];
        return bolt_piece(tank, bolt, among_bolts % BOLT_PIECES);
    }
    let among_bursts = among_bolts - BOLTS_PER_TANK * BOLT_PIECES;
    let burst = bursts[tank.index * BURSTS_PER_TANK + among_bursts / BURST_PIECES];
    return burst_piece(tank, burst, among_bursts % BURST_PIECES);
}
