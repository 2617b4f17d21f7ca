layouts: [feed, feed, feed, feed, grid, settings, sign_in, listing, hero_center]
art: [landscape, pattern, city]
brands: [Chirrup, Gatherly, Loopnest, Kithspace]
icons: [mountain, bike, camera, brush, book-open, dices, sprout, chef-hat]
note_icons: [sunrise, message-circle, party-popper, lightbulb]
values: [120, 9800]
en:
  nav: [Explore, Groups, Events, Messages, Bookmarks]
  headlines: [Find the people who get it, Good conversations start here, Share what you are into]
  lead: Join small, friendly groups around the things you love, swap ideas during the week and meet up at the weekend.
  calls: [Create a post, Find groups, Join]
  title: Groups for you
  value: "{number} members"
  tags: [Outdoors, Creative, Hobbies, Home]
  stats: [Posts this week, New groups, Posts answered, Member rating]
  items:
    Weekend hikers: Easy trails and a shared lunch
    City cyclists: Safe routes and repair evenings
    Film camera club: One roll a month, no retouching
    Urban sketchers: Draw your street in ten minutes
    Slow readers: One chapter a week and no spoilers
    Board game night: Teach a game and learn another
    Balcony growers: Big harvests from very small spaces
    Sunday bakers: Starters, crumbs and honest failures
  notes:
    Worth the early alarm: Left at five, reached the top just as the fog lifted, and had the whole view to ourselves for an hour.
    Looking for advice: Moving across town next month and would love to hear about quiet cafes where nobody minds a laptop.
    One year of meetups: We started with four people and a borrowed table. Last night there were sixty of you. Thank you all!
    A small tip that helped: Ten minutes of practice every morning has done more for me than any long weekend session ever did.
es:
  nav: [Explorar, Grupos, Eventos, Mensajes, Guardados]
  headlines: [Encuentra a tu gente, Aquí empiezan las buenas charlas]
  lead: Únete a grupos pequeños sobre lo que te gusta, comparte ideas entre semana y queda el fin de semana.
  calls: [Publicar, Buscar grupos, Unirme]
  title: Grupos para ti
  value: "{number} miembros"
  tags: [Aire libre, Creación, Aficiones, Hogar]
  stats: [Publicaciones, Grupos nuevos, Con respuesta, Valoración]
  items:
    Senderistas: Rutas fáciles y comida compartida
    Ciclistas urbanos: Trayectos seguros y talleres
    Club analógico: Un carrete al mes, sin retoques
    Dibujo callejero: Tu calle en diez minutos
    Lectura lenta: Un capítulo por semana
    Noche de juegos: Enseña uno y aprende otro
    Huerto en el balcón: Mucha cosecha en poco espacio
    Pan de domingo: Masas, migas y algún fracaso
  notes:
    Valió la pena madrugar: Salimos a las cinco y llegamos a la cima justo cuando se levantaba la niebla.
    Busco consejo: Me mudo el mes que viene y quiero conocer cafés tranquilos donde poder trabajar.
    Un año de quedadas: Empezamos cuatro con una mesa prestada y anoche éramos sesenta. ¡Gracias a todos!
    Un truco que funciona: Diez minutos de práctica cada mañana me han servido más que cualquier maratón.
de:
  nav: [Entdecken, Gruppen, Termine, Nachrichten, Merkliste]
  headlines: ["Finde Leute, die dich verstehen", Gute Gespräche beginnen hier]
  lead: Tritt kleinen Gruppen zu deinen Themen bei, tausche unter der Woche Ideen aus und triff dich am Wochenende.
  calls: [Neuer Beitrag, Gruppen finden, Beitreten]
  title: Gruppen für dich
  value: "{number} dabei"
  tags: [Draußen, Kreativ, Hobbys, Zuhause]
  stats: [Neue Beiträge, Neue Gruppen, Beantwortet, Bewertung]
  items:
    Wandertreff: Leichte Wege und gemeinsame Rast
    Stadtradler: Sichere Routen und Schrauberabende
    Analogclub: Ein Film im Monat, ohne Retusche
    Skizzenrunde: Deine Straße in zehn Minuten
    Langsam lesen: Ein Kapitel pro Woche
    Spieleabend: Eins erklären, eins lernen
    Balkongärtner: Große Ernte auf kleinem Raum
    Sonntagsbäcker: Sauerteig, Krume und Pannen
  notes:
    Der Wecker hat sich gelohnt: Um fünf los und genau dann am Gipfel, als sich der Nebel hob. Was für ein Blick!
    Ich suche Tipps: Nächsten Monat ziehe ich um. Wer kennt ruhige Cafés, in denen man arbeiten kann?
    Ein Jahr Stammtisch: Angefangen haben wir zu viert, gestern wart ihr sechzig. Danke euch allen!
    Kleiner Trick: Zehn Minuten Übung jeden Morgen bringen mir mehr als ein ganzes Wochenende.
zh:
  brands: [同好圈, 叽喳社区]
  nav: [发现, 小组, 活动, 私信, 收藏]
  headlines: [遇见真正懂你的人, 有趣的对话从这里开始]
  lead: 围绕你的爱好加入友善的小组，平日里交流想法，到了周末就约出来一起见个面。
  calls: [发布动态, 寻找小组, 加入]
  title: 为你推荐的小组
  value: "{number}位成员"
  tags: [户外, 创作, 兴趣, 居家]
  stats: [本周动态, 新建小组, 回复率, 成员评分]
  items:
    周末徒步队: 轻松路线，一起分享午餐
    城市骑行会: 安全路线与修车之夜
    胶片俱乐部: 每月一卷，不做后期
    街头速写: 用十分钟画下你的街道
    慢读书会: 每周一章，谢绝剧透
    桌游之夜: 教一款，再学一款
    阳台种菜: 小空间也有大丰收
    周日烘焙: 记录发酵、出炉和翻车
  notes:
    早起真的值得: 五点出发，登顶时雾刚好散开，整整一个小时，山顶只有我们几个。
    想请大家推荐: 下个月就要搬家了，附近有没有适合带电脑坐一下午的安静咖啡馆？
    线下聚会一周年: 最初只有四个人和一张借来的桌子，昨晚来了六十位，谢谢大家！
    分享一个小方法: 每天早上练习十分钟，效果比周末突击一整天要好得多。
