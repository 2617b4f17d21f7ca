layouts: [hero_split, hero_center, hero_search, grid, detail, listing, dashboard, board, portal, pricing, sign_in, article]
art: [object, pattern]
brands: [Learnmoor, Brightquill, Tutorvale, Alder Academy]
icons: [code, database, sigma, atom, languages, pen-line, palette, camera]
note_icons: [clock, message-circle, award, book-open]
values: [19, 180]
en:
  nav: [Courses, Degrees, Tutors, Library, For schools]
  headlines: [Learn something that stays with you, Your next skill starts this week, Small classes and real feedback, Study at a pace that suits you]
  lead: Short lessons, practical projects and a tutor who reads your work, in subjects from statistics to sketching.
  calls: [Start learning, Browse subjects, Enroll]
  title: Courses starting soon
  value: "{money}"
  tags: [Computing, Science, Languages, Arts]
  stats: [Students, Open courses, Completion rate, Tutor rating]
  items:
    Python from scratch: Write ten small programs in six weeks
    Working with SQL: Ask clear questions of large tables
    Everyday statistics: Read charts and studies with confidence
    Physics of motion: Forces and energy through experiments
    Spoken Spanish: Live practice in groups of five
    Essay writing: Build an argument that holds together
    Color and layout: The basics of visual design
    Street photography: Find light and timing in your own town
  notes:
    Lessons that fit your day: Each unit takes about twenty minutes, and you can download it to finish on the bus or over lunch.
    Feedback within two days: A tutor reads every assignment and replies with specific advice on what to try in your next draft.
    Certificates that count: Pass the final project to earn a credential that partner colleges accept toward a full degree.
    An open reading room: Textbooks, past papers and lecture notes are included, and they stay yours after the course ends.
es:
  nav: [Cursos, Títulos, Tutores, Biblioteca, Centros]
  headlines: [Aprende algo que dure toda la vida, Estudia a tu propio ritmo]
  lead: Lecciones breves, proyectos prácticos y un tutor que revisa tu trabajo, desde estadística hasta dibujo.
  calls: [Empieza hoy, Ver materias, Apuntarme]
  title: Próximos cursos
  value: "{money}"
  tags: [Informática, Ciencias, Idiomas, Arte]
  stats: [Estudiantes, Cursos abiertos, Finalización, Nota de tutores]
  items:
    Python desde cero: Diez programas en seis semanas
    Consultas con SQL: Saca respuestas de tablas enormes
    Estadística básica: Entiende gráficos y estudios
    Física del movimiento: Fuerza y energía con experimentos
    Inglés hablado: Práctica en grupos de cinco
    Escribir ensayos: Construye un argumento sólido
    Color y composición: Las bases del diseño visual
    Fotografía urbana: Busca la luz en tu propia ciudad
  notes:
    Clases a tu medida: Cada unidad dura unos veinte minutos y puedes descargarla para verla en el autobús.
    Corrección en dos días: Un tutor lee cada entrega y te responde con consejos concretos para mejorar.
    Títulos con valor: Supera el proyecto final y obtén un certificado que aceptan las facultades asociadas.
    Biblioteca abierta: Los manuales, exámenes y apuntes están incluidos y son tuyos al acabar el curso.
de:
  nav: [Kurse, Abschlüsse, Tutoren, Bibliothek, Für Schulen]
  headlines: ["Lernen, was wirklich bleibt", Studieren im eigenen Tempo]
  lead: Kurze Lektionen, echte Projekte und Tutoren, die Ihre Arbeit lesen, von der Statistik bis zum Zeichnen.
  calls: [Jetzt lernen, Alle Fächer, Buchen]
  title: Kurse mit baldigem Start
  value: "{money}"
  tags: [Informatik, Technik, Sprachen, Kunst]
  stats: [Lernende, Offene Kurse, Abschlussquote, Tutorennote]
  items:
    Python für Einsteiger: Zehn Programme in sechs Wochen
    Arbeiten mit SQL: Klare Fragen an große Tabellen
    Statistik im Alltag: Diagramme und Studien verstehen
    Mechanik: Kraft und Energie im Experiment
    Spanisch sprechen: Live üben in Gruppen zu fünft
    Essays schreiben: Schlüssig argumentieren lernen
    Farbe und Layout: Die Grundlagen der Gestaltung
    Stadtfotografie: Licht und Motive vor der Haustür
  notes:
    Passt in jeden Tag: Eine Einheit dauert zwanzig Minuten und lässt sich für unterwegs herunterladen.
    Antwort in zwei Tagen: Tutoren lesen jede Aufgabe und geben konkrete Hinweise für den nächsten Entwurf.
    Zertifikate mit Wert: Das bestandene Projekt rechnen unsere Partner auf ein späteres Studium an.
    Offener Lesesaal: Lehrbücher, Klausuren und Skripte sind inklusive und bleiben nach dem Kurs erhalten.
zh:
  brands: [知涯学堂, 青禾课院]
  nav: [全部课程, 学位项目, 导师团队, 资料库, 院校合作]
  headlines: [学一门受用终身的本领, 按自己的节奏学习]
  lead: 精炼的课程、动手的项目，还有认真批改作业的导师，从统计学到素描都能在这里找到。
  calls: [开始学习, 浏览学科, 报名]
  title: 即将开课
  value: "{money}"
  tags: [计算机, 理科, 语言, 艺术]
  stats: [在读学员, 开放课程, 完课率, 导师评分]
  items:
    零基础学编程: 六周内完成十个小程序
    数据库入门: 从海量表格中查出答案
    生活中的统计学: 读懂图表和研究报告
    运动与力学: 通过实验理解力和能量
    英语口语训练: 五人小班，在线实时练习
    议论文写作: 搭建条理清晰的论证
    色彩与版式: 掌握视觉设计的基本原则
    街头摄影: 在身边的城市捕捉光影
  notes:
    碎片时间也能学: 每个单元大约二十分钟，支持离线下载，通勤或午休时就能完成。
    两天内收到点评: 导师会阅读每一份作业，并针对下一稿给出具体的修改建议。
    证书可抵学分: 通过结课项目即可获得证书，合作院校认可其对应的学位学分。
    开放的资料室: 教材、历年试卷和讲义全部免费提供，结课之后仍可随时查阅。
