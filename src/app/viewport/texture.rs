//! The renderer's picture, as a texture that egui can paint.

use eframe::egui::{Color32, Painter, Pos2, Rect, TextureId, pos2};
use eframe::egui_wgpu::RenderState;

pub struct SceneTexture {
    graphics: RenderState,
    registered: Option<(TextureId, wgpu::TextureView)>,
}

impl SceneTexture {
    pub fn new(graphics: RenderState) -> Self {
        Self {
            graphics,
            registered: None,
        }
    }

    pub fn paint(&mut self, painter: &Painter, rect: Rect, view: &wgpu::TextureView) {
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        painter.image(self.register(view), rect, whole, Color32::WHITE);
    }

    fn register(&mut self, view: &wgpu::TextureView) -> TextureId {
        if let Some((id, known)) = &self.registered
            && known == view
        {
            return *id;
        }
        let mut textures = self.graphics.renderer.write();
        if let Some((stale, _)) = &self.registered {
            textures.free_texture(stale);
        }
        let id =
            textures.register_native_texture(&self.graphics.device, view, wgpu::FilterMode::Linear);
        self.registered = Some((id, view.clone()));
        id
    }
}
