// The baseline on a GPU: f32, a counting sort, nine cells. AGENTS, SIDE and the limits come from the host.

@group(0) @binding(0) var<storage, read_write> agents: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> sorted: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> starts: array<u32>;
@group(0) @binding(4) var<storage, read_write> row_totals: array<u32>;

const SIZE = f32(SIDE) * RADIUS;

fn cell_of(position: vec2f) -> vec2u {
    return min(vec2u(position / RADIUS), vec2u(SIDE - 1u));
}

fn index_of(cell: vec2u) -> u32 {
    return cell.y * SIDE + cell.x;
}

@compute @workgroup_size(256)
fn count(@builtin(global_invocation_id) id: vec3u) {
    if id.x < AGENTS {
        atomicAdd(&counts[index_of(cell_of(agents[id.x].xy))], 1u);
    }
}

@compute @workgroup_size(256)
fn total_rows(@builtin(global_invocation_id) id: vec3u) {
    if id.x < SIDE {
        var total = 0u;
        for (var column = 0u; column < SIDE; column++) {
            total += atomicLoad(&counts[id.x * SIDE + column]);
        }
        row_totals[id.x] = total;
    }
}

@compute @workgroup_size(256)
fn scan_rows(@builtin(global_invocation_id) id: vec3u) {
    if id.x < SIDE {
        var end = 0u;
        for (var row = 0u; row < id.x; row++) {
            end += row_totals[row];
        }
        for (var cell = id.x * SIDE; cell < (id.x + 1u) * SIDE; cell++) {
            end += atomicLoad(&counts[cell]);
            starts[cell + 1u] = end;
        }
    }
}

@compute @workgroup_size(256)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x < AGENTS {
        let cell = index_of(cell_of(agents[id.x].xy));
        sorted[starts[cell + 1u] - atomicSub(&counts[cell], 1u)] = agents[id.x];
    }
}

fn aim(toward: vec2f, velocity: vec2f) -> vec2f {
    return select(vec2f(0.0), normalize(toward) * MAX_SPEED - velocity, dot(toward, toward) > 1e-12);
}

fn capped(vector: vec2f, most: f32) -> vec2f {
    return vector * (most / max(length(vector), most));
}

@compute @workgroup_size(256)
fn steer(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= AGENTS {
        return;
    }
    let me = sorted[id.x];
    var away = vec2f(0.0);
    var along = vec2f(0.0);
    var toward = vec2f(0.0);
    for (var around = 0u; around < 9u; around++) {
        let cell = index_of((cell_of(me.xy) + vec2u(around % 3u, around / 3u) + SIDE - 1u) % SIDE);
        let end = starts[cell + 1u];
        for (var slot = starts[cell]; slot < end; slot++) {
            let other = sorted[slot];
            let offset = other.xy - me.xy - SIZE * round((other.xy - me.xy) / SIZE);
            let share = dot(offset, offset) / (RADIUS * RADIUS);
            if share < 1.0 && slot != id.x {
                let room = max(1.0 - 4.0 * share, 0.0);
                away -= offset * room * room;
                along += other.zw;
                toward += offset;
            }
        }
    }
    let force = capped(1.5 * aim(away, me.zw) + 1.5 * aim(along, me.zw) + 0.8 * aim(toward, me.zw), MAX_FORCE);
    let velocity = capped(me.zw + force / 60.0, MAX_SPEED);
    agents[id.x] = vec4f(fract((me.xy + velocity / 60.0) / SIZE) * SIZE, velocity);
}
