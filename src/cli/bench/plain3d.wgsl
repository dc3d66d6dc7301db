// The 3D baseline on a GPU: f32, a counting sort, 27 cells. AGENTS, SIDE and the limits come from the host.

struct Agent {
    position: vec3f,
    velocity: vec3f,
}

@group(0) @binding(0) var<storage, read_write> agents: array<Agent>;
@group(0) @binding(1) var<storage, read_write> sorted: array<Agent>;
@group(0) @binding(2) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(3) var<storage, read_write> starts: array<u32>;
@group(0) @binding(4) var<storage, read_write> row_totals: array<u32>;

const SIZE = f32(SIDE) * RADIUS;
// The prefix sum takes a layer of cells as one row.
const ROW = SIDE * SIDE;

fn cell_of(position: vec3f) -> vec3u {
    return min(vec3u(position / RADIUS), vec3u(SIDE - 1u));
}

fn index_of(cell: vec3u) -> u32 {
    return (cell.z * SIDE + cell.y) * SIDE + cell.x;
}

@compute @workgroup_size(256)
fn count(@builtin(global_invocation_id) id: vec3u) {
    if id.x < AGENTS {
        atomicAdd(&counts[index_of(cell_of(agents[id.x].position))], 1u);
    }
}

@compute @workgroup_size(256)
fn total_rows(@builtin(global_invocation_id) id: vec3u) {
    if id.x < SIDE {
        var total = 0u;
        for (var column = 0u; column < ROW; column++) {
            total += atomicLoad(&counts[id.x * ROW + column]);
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
        for (var cell = id.x * ROW; cell < (id.x + 1u) * ROW; cell++) {
            end += atomicLoad(&counts[cell]);
            starts[cell + 1u] = end;
        }
    }
}

@compute @workgroup_size(256)
fn scatter(@builtin(global_invocation_id) id: vec3u) {
    if id.x < AGENTS {
        let cell = index_of(cell_of(agents[id.x].position));
        sorted[starts[cell + 1u] - atomicSub(&counts[cell], 1u)] = agents[id.x];
    }
}

fn aim(toward: vec3f, velocity: vec3f) -> vec3f {
    return select(vec3f(0.0), normalize(toward) * MAX_SPEED - velocity, dot(toward, toward) > 1e-12);
}

fn capped(vector: vec3f, most: f32) -> vec3f {
    return vector * (most / max(length(vector), most));
}

@compute @workgroup_size(256)
fn steer(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= AGENTS {
        return;
    }
    let me = sorted[id.x];
    var away = vec3f(0.0);
    var along = vec3f(0.0);
    var toward = vec3f(0.0);
    for (var around = 0u; around < 27u; around++) {
        let cell = index_of((cell_of(me.position) + vec3u(around % 3u, around / 3u % 3u, around / 9u) + SIDE - 1u) % SIDE);
        let end = starts[cell + 1u];
        for (var slot = starts[cell]; slot < end; slot++) {
            let other = sorted[slot];
            let offset = other.position - me.position - SIZE * round((other.position - me.position) / SIZE);
            let share = dot(offset, offset) / (RADIUS * RADIUS);
            if share < 1.0 && slot != id.x {
                let room = max(1.0 - 4.0 * share, 0.0);
                away -= offset * room * room;
                along += other.velocity;
                toward += offset;
            }
        }
    }
    let steering = 1.5 * aim(away, me.velocity) + 1.5 * aim(along, me.velocity) + 0.8 * aim(toward, me.velocity);
    let force = capped(steering, MAX_FORCE);
    let velocity = capped(me.velocity + force / 60.0, MAX_SPEED);
    agents[id.x] = Agent(fract((me.position + velocity / 60.0) / SIZE) * SIZE, velocity);
}
