//! Quake 3 maps, made a brush at a time.

pub const SOLID: i32 = 1;
pub const LAVA: i32 = 8;
pub const WATER: i32 = 0x20;
pub const PLAYER_CLIP: i32 = 0x1_0000;
pub const BOT_CLIP: i32 = 0x40_0000;
pub const GLASS: i32 = 0x2000_0001;

pub type Brush = (i32, [f32; 3], [f32; 3]);

/// The first model is the world, which also has the three-by-three `patch`.
pub fn bsp(models: &[&[Brush]], patch: &[[f32; 3]], entities: &str) -> Vec<u8> {
    let mut lumps = vec![Vec::<u8>::new(); 17];
    let ints = |values: &[i32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let floats = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    lumps[0] = format!("{{\n\"classname\" \"worldspawn\"\n}}\n{entities}\0").into();
    let mut count = 0;
    for (index, brushes) in models.iter().enumerate() {
        lumps[7].extend(floats(&[brushes[0].1, brushes[0].2].concat()));
        lumps[7].extend(ints(&[0, i32::from(index == 0 && !patch.is_empty()), count, brushes.len() as i32]));
        for &(contents, low, high) in *brushes {
            lumps[1].extend(
                format!("textures/shader_{count}")
                    .bytes()
                    .chain([0; 64])
                    .take(64)
                    .chain(ints(&[0, contents])),
            );
            lumps[8].extend(ints(&[6 * count, 6, count]));
            for side in 0..6 {
                let (axis, mut plane) = (side / 2, [0.0; 4]);
                (plane[axis], plane[3]) = if side % 2 == 0 { (-1.0, -low[axis]) } else { (1.0, high[axis]) };
                lumps[2].extend(floats(&plane));
                lumps[9].extend(ints(&[6 * count + side as i32, count]));
            }
            count += 1;
        }
    }
    lumps[10] = patch.iter().flat_map(|point| floats(point).into_iter().chain([0; 32])).collect();
    lumps[13] = [ints(&[0, -1, 2, 0, 9]), vec![0; 76], ints(&[3, 3])].concat();

    let mut file = [&b"IBSP"[..], &ints(&[46])].concat();
    let mut offset = 8 + 17 * 8;
    for lump in &lumps {
        file.extend(ints(&[offset, lump.len() as i32]));
        offset += lump.len() as i32;
    }
    [file, lumps.concat()].concat()
}
