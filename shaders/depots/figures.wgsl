// The pieces of a depot that follow the simulation: a forge's glow, the levels of the slots, and the snatchers. Twin of
// src/systems/depots/figures.rs.

// import colony/figures
// import colony/ground

@group(1) @binding(5) var<storage, read> figures: array<DepotFigure>;
@group(1) @binding(10) var<storage, read> depots: array<DepotRecord>;
@group(1) @binding(11) var<storage, read> blueprints: array<Blueprint>;
@group(1) @binding(12) var<storage, read_write> slots: array<Slot>;
@group(1) @binding(14) var<storage, read> snatchers: array<Snatcher>;

// Returns the colour of the item in a depot's slot number `index`.
fn item_color(depot: u32, index: u32) -> vec4u {
    return params.palette[blueprints[depots[depot].blueprint].slot_specs[index].item];
}

// Returns a forge's glow, which is in the colour of its last slot's item, and brighter as its batch goes on.
fn glow_piece(figure: DepotFigure) -> Piece {
    let blueprint = &blueprints[depots[figure.depot].blueprint];
    if blueprint.role != FORGE {
        return NO_PIECE;
    }
    let progress = slots[depots[figure.depot].first_slot].progress;
    let share_done = lesser(over(from_u32(progress), from_u32(max(blueprint.batch_ticks, 1u))), DOUBLE_ONE);
    let gain = times_power_of_two(times(share_done, share_done), -1);
    let pen = Pen(figure.middle, 0u, DOUBLE_ONE, item_color(figure.depot, blueprint.slot_count - 1u));
    return Piece(pen, Double2(), figure.box_size, BOX_ROUNDING, DOUBLE_ZERO, gain);
}

// Returns the full part of the bar of a depot's slot number `index`. It fills from the bottom.
fn level_piece(figure: DepotFigure, index: u32) -> Piece {
    let depot = &depots[figure.depot];
    let count = atomicLoad(&slots[depot.first_slot + index].count);
    let share_full = over(from_u32(count), from_u32(blueprints[depot.blueprint].slot_specs[index].stack));
    let bars_from_middle = times_power_of_two(from_i32(i32(2u * index + 1u) - i32(figure.bars)), -1);
    let height = figure.bar_size.zw;
    let x = times(bars_from_middle, figure.bar_spacing);
    let y = times_power_of_two(times(minus(DOUBLE_ONE, share_full), height), -1);
    let size = Double2(figure.bar_size.xy, times(share_full, height));
    let is_blocked = ((depot.blocked >> index) & 1u) != 0u;
    let color = select(item_color(figure.depot, index), figure.color, is_blocked);
    let pen = Pen(figure.middle, 0u, DOUBLE_ONE, color);
    return Piece(pen, Double2(x, y), size, BAR_ROUNDING, DOUBLE_ZERO, thousandths(900));
}

// Returns a snatcher's arm, from its depot's edge toward the cell that it last reached for, or else its hand.
fn snatcher_piece(figure: DepotFigure, snatcher: Snatcher, is_hand: bool) -> Piece {
    if snatcher.reached_cell == NOWHERE {
        return NO_PIECE;
    }
    let depot = &depots[figure.depot];
    let corner = unpack(depot.corner);
    // The arm is mounted on the depot's nearest cell. On a torus, `reached` may be off the grid.
    let reached = corner + offset_to(depot.corner, snatcher.reached_cell);
    let mount = clamp(reached, corner, corner + unpack(depot.size) - 1);
    let span = offset_to(pack(mount), snatcher.reached_cell);

    var share_left = DOUBLE_ZERO;
    if snatcher.swing_left != 0u {
        let whole_swing = from_u32(blueprints[depot.blueprint].swing_ticks + 1u);
        share_left = lesser(over(plus(from_u32(snatcher.swing_left), params.lag), whole_swing), DOUBLE_ONE);
    }
    let is_full = snatcher.held > 0u;
    let swings_outward = is_full == (snatcher.gives != 0u);
    let extension = select(share_left, minus(DOUBLE_ONE, share_left), swings_outward);
    // The hand stops short of the middle of the other cell, and eases there by smoothstep.
    let span_length = square_root(from_i32(span.x * span.x + span.y * span.y));
    let travel = greater(minus(span_length, thousandths(800)), DOUBLE_ZERO);
    let easing = minus(from_i32(3), times_power_of_two(extension, 1));
    let hand = plus(ARM_START, times(times(times(travel, extension), extension), easing));

    let color = select(figure.color, item_color(figure.depot, snatcher.slot), is_hand && is_full);
    let pen = Pen(plus2(from_vec2i(mount), both(DOUBLE_HALF)), angle_of(unit(span)), DOUBLE_ONE, color);
    if is_hand {
        return ring(pen, hand, thousandths(select(130, 280, is_full)), DOUBLE_ZERO, thousandths(2500));
    }
    return ray(pen, ARM_START, hand, thousandths(100), thousandths(900));
}

// Returns one piece of a depot's figure: the glow, then a level for each bar, and then two for each snatcher.
fn piece_of(figure_index: u32, index: u32) -> Piece {
    let figure = figures[figure_index];
    if index == 0u {
        return glow_piece(figure);
    }
    if index <= figure.bars {
        return level_piece(figure, index - 1u);
    }
    let among_snatchers = index - 1u - figure.bars;
    if among_snatchers >= 2u * figure.snatchers {
        return NO_PIECE;
    }
    let snatcher = snatchers[figure.first_snatcher + among_snatchers / 2u];
    return snatcher_piece(figure, snatcher, (among_snatchers & 1u) == 1u);
}
