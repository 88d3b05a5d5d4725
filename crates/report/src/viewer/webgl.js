// Paints a view with WebGL 2. Each mesh is stored once, and drawn for all its copies in one call.

class WebGlPainter {
  // Triangles in a frame: what integrated graphics draw 60 times a second.
  budget = 2.5e6;

  constructor(gl, model) {
    Object.assign(this, { gl, meshes: new Map(), copies: gl.createBuffer(), segments: gl.createBuffer() });
    this.programs = Object.fromEntries(Object.entries(PROGRAMS).map(([name, sources]) => [name, this.compile(sources)]));
    const rows = Math.ceil(model.holders.length / PLACES_PER_ROW) || 1;
    const places = new Float32Array(12 * PLACES_PER_ROW * rows);
    places.set(model.places);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, 3 * PLACES_PER_ROW, rows, 0, gl.RGBA, gl.FLOAT, places);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    this.dotLayout = this.layout(() => {});
    this.segmentLayout = this.layout(() => {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.segments);
      for (const slot of [0, 1, 2]) {
        gl.enableVertexAttribArray(slot);
        gl.vertexAttribPointer(slot, 4, gl.FLOAT, false, 4 * SEGMENT, 16 * slot);
      }
    });
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  compile(sources) {
    const gl = this.gl, program = gl.createProgram(), uniforms = {};
    const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((kind, i) => {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, COMMON_GLSL + sources[i]);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
      return shader;
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) {
      throw new Error([gl.getProgramInfoLog(program), ...shaders.map(shader => gl.getShaderInfoLog(shader))].join(" "));
    }
    for (let i = 0; i < gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS); i++) {
      const { name } = gl.getActiveUniform(program, i);
      uniforms[name] = gl.getUniformLocation(program, name);
    }
    return { program, uniforms };
  }

  layout(describe) {
    const layout = this.gl.createVertexArray();
    this.gl.bindVertexArray(layout);
    describe();
    return layout;
  }

  // Sets uniforms, of the named program from now on.
  use(name, values) {
    const gl = this.gl, { program, uniforms } = this.programs[name];
    gl.useProgram(program);
    for (const [key, value] of Object.entries(values)) {
      if (!uniforms[key]) continue;
      if (value.length === 9) gl.uniformMatrix3fv(uniforms[key], true, value);
      else gl[`uniform${value.length ?? 1}fv`](uniforms[key], [value].flat());
    }
  }

  bindMesh(mesh) {
    const gl = this.gl;
    const upload = (target, data) => {
      gl.bindBuffer(target, gl.createBuffer());
      gl.bufferData(target, data, gl.STATIC_DRAW);
    };
    if (!this.meshes.has(mesh)) this.meshes.set(mesh, this.layout(() => {
      [[mesh.points, gl.FLOAT], [mesh.normals, gl.BYTE]].forEach(([data, kind], slot) => {
        upload(gl.ARRAY_BUFFER, data);
        gl.enableVertexAttribArray(slot);
        gl.vertexAttribPointer(slot, 3, kind, true, 0, 0);
      });
      const indices = new Uint32Array(mesh.triangles.length + mesh.edges.length);
      indices.set(mesh.triangles);
      indices.set(mesh.edges, mesh.triangles.length);
      upload(gl.ELEMENT_ARRAY_BUFFER, indices);
      gl.vertexAttribDivisor(2, 1);
    }));
    gl.bindVertexArray(this.meshes.get(mesh));
  }

  drawGroup({ part, level, first, count }, view, edges) {
    const gl = this.gl, mesh = part.meshes[level] ?? part.meshes[FINE];
    const opacity = partOpacity(part, view.opacity), glow = +(part === view.marked);
    const values = { colour: part.colour.map(value => value / 255), opacity, glow };
    if (level === DOT) gl.bindVertexArray(this.dotLayout);
    else this.bindMesh(mesh);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.copies);
    gl.enableVertexAttribArray(2);
    gl.vertexAttribIPointer(2, 1, gl.UNSIGNED_INT, 0, 4 * first);
    if (level === DOT) {
      this.use("dots", { ...values, ball: [...mesh.centre, mesh.radius] });
      gl.drawArrays(gl.POINTS, 0, count);
    } else if (edges) {
      // The more copies, the fainter their edges.
      this.use("edges", { ...values, opacity: glow || clamp(0.75 / part.count ** 0.2, 0.1, 0.55), lift: 1e-3 });
      gl.drawElementsInstanced(gl.LINES, mesh.edges.length, gl.UNSIGNED_INT, 4 * mesh.triangles.length, count);
    } else {
      this.use("faces", { ...values, lift: 2e-5 * (opacity < 1 ? 8 : view.model.parts.indexOf(part) % 8) });
      gl.drawElementsInstanced(gl.TRIANGLES, mesh.triangles.length, gl.UNSIGNED_INT, 0, count);
    }
  }

  drawVolumes(view) {
    const gl = this.gl, { groups, copies } = view.detail;
    if (this.uploadedCopies !== copies) {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.copies);
      gl.bufferData(gl.ARRAY_BUFFER, this.uploadedCopies = copies, gl.DYNAMIC_DRAW);
    }
    for (const opaque of [true, false]) {
      gl.depthMask(opaque);
      for (const group of groups) {
        if (partOpacity(group.part, view.opacity) >= 1 === opaque) this.drawGroup(group, view, false);
      }
    }
  }

  drawEdges(view) {
    for (const group of view.detail.groups) {
      if (group.level === FINE || (group.level === COARSE && group.count < 2000)) this.drawGroup(group, view, true);
    }
  }

  drawPhotons(view) {
    const gl = this.gl, { segments, count } = view.photons, length = segments.length / SEGMENT;
    if (!length) return;
    gl.bindVertexArray(this.segmentLayout);
    if (this.uploadedSegments !== segments) {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.segments);
      gl.bufferData(gl.ARRAY_BUFFER, this.uploadedSegments = segments, gl.STATIC_DRAW);
    }
    const values = { clock: [view.now, view.afterglow, +view.finished], opacity: pathOpacity(view), width: count > 200 ? 1.6 : 2.2 };
    for (const program of ["trails", "marks"]) {
      for (const slot of [0, 1, 2]) gl.vertexAttribDivisor(slot, +(program === "trails"));
      // What an opaque part hides still shows, faintly.
      for (const [test, strength] of [[gl.GREATER, program === "trails" ? 0.3 : 0.7], [gl.LEQUAL, 1]]) {
        gl.depthFunc(test);
        this.use(program, { ...values, strength });
        if (program === "trails") gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, length);
        else gl.drawArrays(gl.POINTS, 0, length);
      }
    }
  }

  draw(view) {
    const gl = this.gl, { camera, plane } = view, ratio = Math.min(devicePixelRatio, 2);
    const [width, height] = camera.size.map(side => Math.round(side * ratio));
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const values = {
      toEye: [...camera.right, ...camera.up, ...camera.back], eye: camera.eye, plane, screen: [width, height, ratio],
      lens: [FOCAL_LENGTH * height / width, FOCAL_LENGTH, camera.near, camera.distance],
    };
    for (const name in this.programs) this.use(name, values);
    this.drawVolumes(view);
    this.drawPhotons(view);
    // Last, so that a crowd of paths does not hide the shapes.
    this.drawEdges(view);
  }
}
