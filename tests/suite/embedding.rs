//! A world on the caller's device, in the caller's textures and buffers.

use throng::{Device, Fit, View, World, wgpu};

use crate::support::*;

fn read(device: &Device, bytes: u32, fill: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Vec<u8> {
    let ((device, queue), usage) =
        (device.wgpu().unwrap(), wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
    let staging = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: bytes.into(),
        usage,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    fill(&mut encoder, &staging);
    queue.submit([encoder.finish()]);
    staging.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    staging.get_mapped_range(..).unwrap().to_vec()
}

#[test]
fn the_callers_texture_gets_the_frame_at_any_width() {
    let gpus = gpus();
    for (device, width, format) in gpus
        .iter()
        .flat_map(|device| {
            let formats = [wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureFormat::Rgba8UnormSrgb].into_iter().cycle();
            [1, 63, 65, 1080].into_iter().zip(formats).map(move |(width, format)| (device, width, format))
        })
        .chain([(&gpus[0], 64, wgpu::TextureFormat::Bgra8Unorm)])
    {
        let (mut world, row) =
            (World::on(&small_scene(), device.clone()).unwrap(), (4 * width as usize).next_multiple_of(256));
        let mut view = View::new(&mut world, [width, 9], Fit::Stretch).unwrap();
        let texture = device.wgpu().unwrap().0.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height: 9, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        view.draw_into(&mut world, &texture).unwrap();
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row as u32), rows_per_image: None };
        let rows = read(device, 9 * row as u32, |encoder, buffer| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            )
        });
        let mut found: Vec<u8> = rows.chunks(row).flat_map(|row| row[..4 * width as usize].to_vec()).collect();
        found.chunks_mut(4).filter(|_| width == 64).for_each(|pixel| pixel.swap(0, 2));
        assert!(found == view.frame(&mut world).unwrap().rgba(), "{width} of {format:?} on {device:?}");
        assert_says(
            &refusal(View::new(&mut world, [5, 5], Fit::Cover).unwrap().draw_into(&mut world, &texture)),
            &["[5, 5]"],
        );
    }
}

#[test]
fn the_callers_buffer_gets_the_agents_by_id() {
    for device in gpus().iter() {
        let (mut world, buffer) = (World::on(&small_scene(), device.clone()).unwrap(), storage(device, &[7; 16 * 300]));
        let removed = world.remove_nearest("a", [9, 9]).unwrap().unwrap();
        world.step(2).and_then(|()| world.write_agents("a", &buffer)).unwrap();
        let floats: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&read(device, 16 * 300, |encoder, to| {
            encoder.copy_buffer_to_buffer(&buffer, 0, to, 0, None)
        }));
        let agents = world.agents("a").unwrap();
        for agent in &agents {
            let expected = [agent.position.x, agent.position.y, agent.velocity.x, agent.velocity.y];
            assert!(
                floats[agent.id as usize].iter().zip(expected).all(|(&a, b)| (f64::from(a) - b).abs() < 1e-4),
                "{device:?}"
            );
        }
        assert_eq!(floats[removed.id as usize], [-1.0, -1.0, 0.0, 0.0]);
        assert_eq!(
            [removed.id, agents[77].id, 300].map(|id| world.agent("a", id).unwrap()),
            [None, Some(agents[77]), None]
        );
        assert_says(&refusal(world.write_agents("a", &storage(device, &[0; 64]))), &["4800"]);
        assert_says(&refusal(on_cpu(&small_scene()).write_agents("a", &buffer)), &["CPU device"]);
    }
}
