//! Shader modules, pipelines and bind groups.

use super::Gpu;
use super::shaders::Shader;

/// A render pipeline, with the label that its bind groups take too.
pub struct Pipeline {
    label: &'static str,
    raw: wgpu::RenderPipeline,
}

impl Gpu {
    /// Binds resources to consecutive numbers from 0.
    pub fn bind(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: &[wgpu::BindingResource],
    ) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry {
                binding,
                resource: resource.clone(),
            })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some(label),
            layout,
            entries: &entries,
        })
    }

    pub fn compile(&self, shader: Shader) -> wgpu::ShaderModule {
        let source = wgpu::ShaderSource::Wgsl(shader.source().into());
        self.device
            .create_shader_module(wgpu::ShaderModuleDescriptor {
                label: Some(&format!("{shader:?}")),
                source,
            })
    }

    pub fn pipeline(
        &self,
        label: &'static str,
        module: &wgpu::ShaderModule,
        entry_points: [&str; 2],
        target: wgpu::ColorTargetState,
    ) -> Pipeline {
        self.pipeline_with(label, module, entry_points, &[Some(target)], None)
    }

    pub fn pipeline_with(
        &self,
        label: &'static str,
        module: &wgpu::ShaderModule,
        [vertex, fragment]: [&str; 2],
        targets: &[Option<wgpu::ColorTargetState>],
        depth_stencil: Option<wgpu::DepthStencilState>,
    ) -> Pipeline {
        let raw = self
            .device
            .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(label),
                layout: None,
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets,
                }),
                primitive: Default::default(),
                depth_stencil,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            });
        Pipeline { label, raw }
    }

    /// Draws `vertices` vertices, which fetch what they need from `resources`.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &Pipeline,
        resources: &[wgpu::BindingResource],
        vertices: u32,
    ) {
        let layout = pipeline.raw.get_bind_group_layout(0);
        pass.set_pipeline(&pipeline.raw);
        pass.set_bind_group(0, &self.bind(pipeline.label, &layout, resources), &[]);
        pass.draw(0..vertices, 0..1);
    }
}
