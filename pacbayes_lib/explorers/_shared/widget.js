// In a notebook, anywidget supplies the model and the element.

export default { render: ({ model, el }) => mount(el, model).unmount };
