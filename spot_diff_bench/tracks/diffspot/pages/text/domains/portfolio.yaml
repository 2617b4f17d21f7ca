layouts: [hero_split, hero_center, bento, bento, grid, grid, article, front, form]
art: [pattern]
serif: true
brands: [Studio Ochre, Paperkite, Form & Field, Atelier Nox]
icons: [pen-tool, package, smartphone, monitor, book-open, newspaper, clapperboard, shapes]
note_icons: [search, pencil-ruler, layers, handshake]
values: [3, 16]
en:
  nav: [Work, Studio, Process, Journal, Prints]
  headlines: [Design with a clear point of view, We make brands easy to remember, Careful work for curious clients]
  lead: An independent studio making identities, books and digital products for museums, makers and young companies.
  calls: [Start a project, See our work, View]
  title: Selected projects
  value: "{number} weeks"
  tags: [Identity, Digital, Editorial, Motion]
  stats: [Sketches drawn, Projects shipped, Clients returning, Client rating]
  items:
    Harbor Museum: Signs and a typeface for a new wing
    Tall Pine Coffee: Packaging for twelve single origins
    Pocket Garden: An app that knows when to water
    Open Archive: A century of posters, now searchable
    Atlas of Rivers: Three hundred pages of drawn maps
    Margin Quarterly: A redesign for a literary magazine
    Night Film Festival: Opening titles and street screens
    Shapes in Time: A looping study of rhythm and color
  notes:
    We begin by listening: The first week goes to interviews and reading, until we can describe the problem in a single sentence.
    Sketches before screens: You will see rough ideas early and often, while they are still cheap to change and easy to argue about.
    Systems that last: Each project ends with files, templates and a short guide that your own team can use without us.
    A few clients at a time: We take on six projects a year, so the people that you meet at the start are the ones who do the work.
es:
  nav: [Trabajos, Estudio, Proceso, Diario, Láminas]
  headlines: [Diseño con una mirada propia, Creamos marcas que se recuerdan]
  lead: Un estudio independiente que crea identidades, libros y productos digitales para museos y empresas jóvenes.
  calls: [Hablemos, Ver trabajos, Abrir]
  title: Proyectos destacados
  value: "{number} semanas"
  tags: [Identidad, Digital, Editorial, Animación]
  stats: [Bocetos, Proyectos, Clientes fieles, Valoración]
  items:
    Museo del Puerto: Señales y tipografía para un ala nueva
    Café Pino Alto: Envases para doce orígenes
    Jardín de Bolsillo: Una app que sabe cuándo regar
    Archivo Abierto: Un siglo de carteles en línea
    Atlas de Ríos: Trescientas páginas de mapas
    Revista Margen: Rediseño de una cabecera literaria
    Festival Nocturno: Créditos y pantallas urbanas
    Formas y Tiempo: Un estudio de ritmo y color
  notes:
    Primero escuchamos: Dedicamos una semana a preguntar y leer, hasta resumir el problema en una frase.
    Antes, los bocetos: Verás ideas desde el principio, cuando todavía es fácil discutirlas y cambiarlas.
    Sistemas que duran: Entregamos archivos, plantillas y una guía para que tu equipo siga sin nosotros.
    Pocos clientes a la vez: Aceptamos seis proyectos al año, y quien te recibe es quien hace el trabajo.
de:
  nav: [Arbeiten, Studio, Prozess, Journal, Drucke]
  headlines: [Gestaltung mit klarer Haltung, "Marken, die im Kopf bleiben"]
  lead: Ein freies Studio für Marken, Bücher und digitale Produkte, im Auftrag von Museen und jungen Firmen.
  calls: [Projekt starten, Zu den Arbeiten, Ansehen]
  title: Ausgewählte Projekte
  value: "{number} Wochen"
  tags: [Marke, Digital, Editorial, Animation]
  stats: [Skizzen, Projekte, Stammkunden, Kundennote]
  items:
    Hafenmuseum: Leitsystem und Schrift für den Anbau
    Rösterei Kiefer: Verpackungen für zwölf Sorten
    Taschengarten: Eine App, die ans Gießen denkt
    Offenes Archiv: Hundert Jahre Plakate im Netz
    Atlas der Flüsse: Dreihundert Seiten voller Karten
    Magazin Rand: Neues Kleid für ein Literaturheft
    Nachtfilmfest: Vorspann und Bilder für die Stadt
    Formen der Zeit: Eine Studie zu Rhythmus und Farbe
  notes:
    Erst hören wir zu: Eine Woche lang fragen und lesen wir, bis das Problem in einen Satz passt.
    Skizzen zuerst: Sie sehen Ideen früh und oft, solange sie sich noch leicht ändern lassen.
    Systeme, die halten: Am Ende stehen Dateien, Vorlagen und eine kurze Anleitung für Ihr eigenes Team.
    Wenige Kunden zugleich: Wir nehmen sechs Projekte im Jahr an. Wer Sie berät, macht auch die Arbeit.
zh:
  brands: [赭石设计, 纸鸢工作室]
  nav: [作品, 工作室, 设计流程, 手记, 版画商店]
  headlines: [有态度的设计，自会被看见, 让品牌被人记住]
  lead: 我们是一间独立工作室，为博物馆、手作人和初创公司设计品牌形象、书籍与数字产品。
  calls: [洽谈合作, 查看作品, 查看]
  title: 精选项目
  value: "历时{number}周"
  tags: [品牌, 数字, 出版, 动态]
  stats: [手绘草图, 完成项目, 客户回头率, 客户评分]
  items:
    海港博物馆: 为新展馆设计导视与字体
    高松咖啡: 十二款产地咖啡的包装
    口袋花园: 一款提醒你浇水的应用
    开放档案馆: 百年海报，如今皆可检索
    河流地图集: 三百页手绘地图
    页边季刊: 文学杂志的整体改版
    夜间电影节: 开场片头与街头屏幕
    时间的形状: 关于节奏与色彩的循环实验
  notes:
    从倾听开始: 第一周只做访谈和阅读，直到能用一句话把问题说清楚。
    先画草图再上屏: 你会尽早看到粗略的想法，此时讨论和修改的成本都很低。
    经得起时间的系统: 项目结束时交付源文件、模板和简明手册，团队可以独立使用。
    只服务少数客户: 我们每年只接六个项目，与你沟通的人就是亲手做设计的人。
