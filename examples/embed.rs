//! A world inside your own engine. It runs on your device and draws into your texture; then your own shader reads the
//! agents, and draws a ring round each of a few. Nothing comes back to the host but the picture, to be saved at the end.

use throng::wgpu;
use throng::{Device, Fit, Flock, Look, Scene, View, World};

const SIZE: [u32; 2] = [640, 360];
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;
const COUNT: u32 = 5000;
const RINGED: u32 = 12;

const RINGS: &str = "
struct Corner {
    @builtin(position) place: vec4f,
    @location(0) offset: vec2f,
}

// One instance an agent: x, y, vx, vy.
@vertex
fn corner(@builtin(vertex_index) index: u32, @location(0) agent: vec4f) -> Corner {
    let offset = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0 - 1.0;
    let clip = (agent.xy + 10.0 * offset) / vec2f(640.0, 360.0) * 2.0 - 1.0;
    return Corner(vec4f(clip.x, -clip.y, 0.0, 1.0), offset);
}

@fragment
fn ring(corner: Corner) -> @location(0) vec4f {
    if abs(length(corner.offset) - 0.85) > 0.12 {
        discard;
    }
    return vec4f(0.0, 1.0, 0.0, 1.0);
}";

fn ring_pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(RINGS.into()),
    });
    let agents = wgpu::VertexBufferLayout {
        array_stride: 16,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![0 => Float32x4],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(agents)],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        primitive: wgpu::PrimitiveState { topology: wgpu::PrimitiveTopology::TriangleStrip, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Your engine's own device, texture, buffer and pipeline. WebGPU's default limits are enough.
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let buffer = |size: u32, usage| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size.into(),
            usage,
            mapped_at_creation: false,
        })
    };
    let (agents, rings) =
        (buffer(16 * COUNT, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::VERTEX), ring_pipeline(&device));

    let birds = Flock::new(COUNT).separation(1.5).alignment(1.5).cohesion(0.8).palette("ember");
    let scene = Scene::new(SIZE).flock("birds", birds).look(Look::new().trail(0.05));
    let mut world = World::on(&scene, Device::from_wgpu(&device, &queue))?;
    let mut view = View::new(&mut world, SIZE, Fit::Contain)?;

    // Your frame loop.
    for _ in 0..30 {
        view.step(&mut world, 1)?;
        view.draw_into(&mut world, &texture)?;
        world.write_agents("birds", &agents)?;

        let (target, mut encoder) =
            (texture.create_view(&Default::default()), device.create_command_encoder(&Default::default()));
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view: &target, depth_slice: None, resolve_target: None, ops })];
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        pass.set_pipeline(&rings);
        pass.set_vertex_buffer(0, agents.slice(..));
        pass.draw(0..4, 0..RINGED);
        drop(pass);
        queue.submit([encoder.finish()]);
    }

    // An engine would present the texture. This saves it.
    let (staging, mut encoder) = (
        buffer(4 * SIZE[0] * SIZE[1], wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST),
        device.create_command_encoder(&Default::default()),
    );
    let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(4 * SIZE[0]), rows_per_image: None };
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &staging, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);
    staging.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let mut png = png::Encoder::new(std::fs::File::create("embed.png")?, SIZE[0], SIZE[1]);
    png.set_color(png::ColorType::Rgba);
    png.write_header()?.write_image_data(&staging.get_mapped_range(..)?)?;
    println!("wrote embed.png on {}", world.device().name());
    Ok(())
}
