layouts: [hero_split, hero_center, hero_search, portal, grid, detail, form, help, article, bento, board]
art: [landscape]
brands: [Wildacre Trust, Greenhollow, Rivermend, Mossbank Fund]
icons: [trees, sprout, waves, droplets, bird, flower, school, binoculars]
note_icons: [hand-heart, chart-pie, map-pin, users]
values: [10, 75]
en:
  nav: [Our work, Reserves, Volunteer, Events, Impact]
  headlines: [Give nature room to come back, Small gifts grow into forests, Help a river run clear again]
  lead: We are a community charity that restores woods, wetlands and meadows, and keeps them open for everyone to enjoy.
  calls: [Donate today, Get involved, Support]
  title: Projects that need you
  value: "From {money}"
  tags: [Woodland, Water, Wildlife, Learning]
  stats: [Trees planted, Nature reserves, Saplings thriving, Visitor rating]
  items:
    Oak Ridge planting: Native trees for a bare hillside
    Seed nursery: Raising saplings from local acorns
    River cleanup: Clearing six miles of bank by hand
    Pond revival: New homes for frogs and dragonflies
    Nest box trail: Safe roosts for owls and swifts
    Bee meadows: Wildflowers along roads and fields
    Forest school: Outdoor lessons for city classes
    Spring bird count: Train as a survey volunteer
  notes:
    Lend a hand on Saturday: No experience is needed. We bring the tools, gloves and tea, and you go home muddy and pleased.
    Where your money goes: Most of every gift is spent on the land itself, and our full accounts are published each spring.
    Open all year round: Every reserve is free to visit from dawn to dusk, with level paths for wheelchairs and strollers.
    Bring your whole team: Companies and clubs can book a day of planting, with a ranger to guide the work and explain it.
es:
  nav: [Qué hacemos, Reservas, Voluntariado, Agenda, Impacto]
  headlines: [Deja que vuelva la naturaleza, Un pequeño gesto planta un bosque]
  lead: Somos una asociación que recupera bosques, humedales y praderas, y los mantiene abiertos para todo el mundo.
  calls: [Dona hoy, Participa, Apoyar]
  title: Proyectos que te necesitan
  value: "Desde {money}"
  tags: [Bosques, Agua, Fauna, Educación]
  stats: [Árboles plantados, Espacios, Supervivencia, Valoración]
  items:
    Nuevo robledal: Árboles para una ladera desnuda
    Vivero de semillas: Plantones de bellotas locales
    Limpieza del río: Diez kilómetros de ribera a mano
    Charcas vivas: Hogar para ranas y libélulas
    Cajas nido: Refugio para búhos y vencejos
    Prados de abejas: Flores junto a caminos y campos
    Escuela del bosque: Clases al aire libre para colegios
    Censo de aves: Aprende a contar con nosotros
  notes:
    Ven este sábado: No hace falta experiencia. Nosotros ponemos herramientas, guantes y almuerzo.
    Adónde va tu dinero: Casi todo se invierte en el terreno y publicamos las cuentas cada primavera.
    Abierto todo el año: La entrada es libre de sol a sol, con caminos llanos para sillas y carritos.
    Trae a tu equipo: Empresas y clubes pueden reservar un día de plantación con un guarda.
de:
  nav: [Unsere Arbeit, Gebiete, Mitmachen, Termine, Wirkung]
  headlines: [Mehr Raum für die Natur, Aus kleinen Spenden werden Wälder]
  lead: Unser Verein bringt Wälder, Moore und Wiesen zurück und hält sie für alle Menschen offen.
  calls: [Jetzt spenden, Aktiv werden, Helfen]
  title: Projekte, die Sie brauchen
  value: "Ab {money}"
  tags: [Wald, Wasser, Tiere, Bildung]
  stats: [Gepflanzte Bäume, Schutzgebiete, Angewachsen, Besuchernote]
  items:
    Neuer Eichenhang: Heimische Bäume für kahle Hügel
    Baumschule: Setzlinge aus Eicheln der Region
    Sauberer Fluss: Zehn Kilometer Ufer von Hand
    Lebendige Teiche: Platz für Frösche und Libellen
    Nistkastenpfad: Schutz für Eulen und Segler
    Bienenwiesen: Wildblumen an Wegen und Feldern
    Waldschule: Unterricht im Freien für Stadtkinder
    Vogelzählung: Im Frühling selbst kartieren
  notes:
    Samstags anpacken: Erfahrung braucht niemand. Wir bringen Werkzeug, Handschuhe und Tee mit.
    Wohin Ihr Geld fließt: Das meiste geht direkt in die Flächen. Die Zahlen legen wir jedes Frühjahr offen.
    Ganzjährig geöffnet: Alle Gebiete sind frei zugänglich, mit ebenen Wegen für Rollstuhl und Kinderwagen.
    Mit dem ganzen Team: Firmen und Vereine können einen Pflanztag mit fachlicher Begleitung buchen.
zh:
  brands: [青野公益, 护川行动]
  nav: [我们的工作, 保护地, 志愿服务, 近期活动, 项目成效]
  headlines: [给自然留出恢复的空间, 点滴善意，终成森林]
  lead: 我们是一家社区公益机构，致力于修复森林、湿地和草甸，并让每个人都能走进其中。
  calls: [立即捐助, 参与行动, 支持]
  title: 需要你的项目
  value: "{money}起"
  tags: [森林, 水域, 动物, 教育]
  stats: [已种树木, 自然保护地, 树苗成活率, 访客评分]
  items:
    橡树岭造林: 为荒坡种上本土树种
    乡土苗圃: 用本地种子培育树苗
    河岸清洁: 徒手清理十公里河岸
    池塘复育: 给青蛙和蜻蜓一个新家
    鸟巢小径: 为猫头鹰和雨燕安置巢箱
    蜜蜂花田: 在路旁与田边播种野花
    森林课堂: 带城市孩子到户外上课
    春季鸟类调查: 接受培训，成为调查志愿者
  notes:
    周六来搭把手: 无需任何经验，工具、手套和热茶都由我们准备，你只管来就好。
    善款去向公开: 绝大部分捐款直接用于土地修复，完整账目每年春季对外公布。
    全年免费开放: 各保护地从日出开放到日落，并设有方便轮椅和童车的平缓步道。
    欢迎团队参加: 企业和社团可以预约植树日，由巡护员全程带领并进行讲解。
